package e2e

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

// An example is one file loaded into the table t, and all that must come of it.
type example struct {
	name   string
	schema string // SQL to run first
	csv    string // the file, unless it is jsonl
	jsonl  string
	args   []string

	query   string // by default, all of t in the order of its first column
	rows    []string
	rejects []int // lines
	skipped int
	written int // by default, as many as rows
}

// batchings are ways to cut up a load, none of which may change its outcome.
var batchings = map[string][]string{
	"one batch":     nil,
	"small batches": {"--batch-size", "2", "--bulk-size", "1"},
}

func runExamples(t *testing.T, kind string, examples []example) {
	for _, e := range examples {
		for name, batching := range batchings {
			t.Run(e.name+"/"+name, func(t *testing.T) { e.run(newRig(t, kind), batching) })
		}
	}
}

func examplesOnEachStore(t *testing.T, examples []example) {
	eachKind(t, func(t *testing.T, kind string) { runExamples(t, kind, examples) })
}

// run loads the file twice, since the second time must change nothing.
func (e example) run(r *rig, batching []string) {
	if e.schema != "" {
		r.exec(e.schema)
	}
	name := "t.csv"
	if e.jsonl != "" {
		name = "t.jsonl"
	}
	want := counts{cmp.Or(e.written, len(e.rows)), len(e.rejects), e.skipped}
	for run := range 2 {
		result := r.loadFile(name, e.csv+e.jsonl, slices.Concat(e.args, batching)...).exits(clean, withRejects)
		r.wantRejects(e.rejects...)
		r.wantRows(cmp.Or(e.query, "SELECT * FROM t ORDER BY 1"), e.rows...)
		if result.finishes(want); run > 0 {
			result.alreadyLoaded()
		}
	}
}

func lines(all ...string) string { return strings.Join(all, "\n") + "\n" }
