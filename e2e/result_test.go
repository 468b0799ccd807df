package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/testdb"
)

// Exit statuses.
const (
	killed      = -1
	clean       = 0
	unfinished  = 1
	misuse      = 2
	withRejects = 3
)

// A result is what a user sees of one run.
type result struct {
	t              testdb.T
	command        string
	status         int
	stdout, stderr string
}

type counts struct{ Written, Rejected, Skipped int }

// status is how a load with these counts and no budget ends.
func (c counts) status() int {
	if c.Rejected > 0 {
		return withRejects
	}
	return clean
}

// A summary is what --json prints for a file.
type summary struct {
	File, Table string
	Read        int
	counts
	AlreadyLoaded bool `json:"already_loaded"`
}

func (r result) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("rowdock %s: %s\nstatus %d\nstdout: %.2000s\nstderr: %.2000s", r.command, fmt.Sprintf(format, args...), r.status, r.stdout, r.stderr)
}

// exits checks that the status is one of those given. A panic is never the right way to get it.
func (r result) exits(statuses ...int) result {
	r.t.Helper()
	if access != "" && wantsDDL.MatchString(r.stderr) {
		r.t.Skipf("the role may not create or alter tables")
	}
	if !slices.Contains(statuses, r.status) || strings.Contains(r.stderr, "\ngoroutine ") {
		r.fail("want status %v", statuses)
	}
	return r
}

// says checks the messages on standard error.
func (r result) says(phrases ...string) result {
	r.t.Helper()
	return r.has(r.stderr, phrases)
}

// prints checks standard output.
func (r result) prints(phrases ...string) {
	r.t.Helper()
	r.has(r.stdout, phrases)
}

func (r result) has(text string, phrases []string) result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			r.fail("want it to mention %q", phrase)
		}
	}
	return r
}

// objects decodes standard output as one JSON object a line.
func objects[T any](r result) (all []T) {
	r.t.Helper()
	for line := range strings.Lines(r.stdout) {
		var object T
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			r.fail("%v", err)
		}
		all = append(all, object)
	}
	return all
}

func (r result) summary() summary {
	r.t.Helper()
	all := objects[summary](r)
	if len(all) != 1 {
		r.fail("want one summary")
	}
	s := all[0]
	if s.Read != s.Written+s.Rejected+s.Skipped {
		r.fail("want read = written + rejected + skipped")
	}
	return s
}

func (r result) counted(want counts) result {
	r.t.Helper()
	if r.summary().counts != want {
		r.fail("want %+v", want)
	}
	return r
}

// finishes checks the counts, and the status that goes with them.
func (r result) finishes(want counts) result {
	r.t.Helper()
	return r.exits(want.status()).counted(want)
}

// writes checks that this run, and no earlier one, wrote n records and rejected none.
func (r result) writes(n int) result {
	r.t.Helper()
	if r.finishes(counts{Written: n}).summary().AlreadyLoaded {
		r.fail("want a new load")
	}
	return r
}

func (r result) alreadyLoaded() result {
	r.t.Helper()
	if !r.exits(clean, withRejects).summary().AlreadyLoaded {
		r.fail("want already_loaded")
	}
	return r
}
