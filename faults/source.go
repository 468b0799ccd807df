package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testbus"
)

// A source hands records to Rowdock.
type source struct {
	served   bool   // it takes a server, rather than a command for each lot
	settings string // of the server's source s
	spell    func(record) string

	stage   func(lot)    // optional: what has to happen before there is work to do
	deliver func(lot)    // starts the work. Whatever has to wait for Rowdock is a job of the trial
	drained func() bool  // optional: whether it holds nothing more that could be delivered again
	check   func() error // optional: of what it has sent to the side table
	nudge   func()       // optional: what to do when the work takes long

	bus     testbus.Bus
	restart func(down func()) // the bus's broker, calling down meanwhile
}

var sources = map[string]func(*trial) source{
	"file": fileSource, "retry": retrySource, "folder": folderSource, "http": httpSource, "deferred": deferredSource,
	"jetstream": jetStreamSource, "kafka": kafkaSource, "rabbitmq": rabbitSource,
}

var batchFlag = []string{"--batch-size", fmt.Sprint(batchSize)}

func fileSource(t *trial) source {
	return source{
		spell: record.csv,
		stage: func(l lot) { t.write(l.name()+".csv", csvHeader+l.lines(record.csv)) },
		deliver: func(l lot) {
			t.onEach(func(i *instance) {
				var got counts
				summary := i.command(slices.Concat([]string{"load", "--json", l.name() + ".csv"}, t.flags(), batchFlag)...)
				if json.Unmarshal(summary, &got) != nil || got != l.counts() {
					t.Fatalf("%s, with %+v, was summed up as %s", l.name(), l.counts(), summary)
				}
			})
		},
	}
}

// retrySource has all of a lot rejected for a field too many, and retries it without that.
func retrySource(t *trial) source {
	spell := func(r record) string { return strings.Replace(r.json(), "{", `{"surplus":1,`, 1) }
	return source{
		spell: spell,
		stage: func(l lot) {
			t.write(l.name()+".jsonl", l.lines(spell))
			t.runToEnd(t.program, t.login, withRejects, append([]string{"load", l.name() + ".jsonl"}, t.flags()...)...)
		},
		deliver: func(lot) {
			t.onEach(func(i *instance) {
				finished := func(status int) bool { return status == clean || status == withRejects }
				i.run(finished, append([]string{"rejects", "retry", "--table", t.table, "--code", awaitsRetry, "--extra", "ignore", "--overwrite"}, batchFlag...)...)
			})
		},
	}
}

func folderSource(t *trial) source {
	t.must(os.Mkdir(t.path("inbox"), 0o700))
	files := func(pattern string) []string { return testbed.The(filepath.Glob(t.path(pattern)))(t) }
	const marked = "marker: .ok, "
	complete := either(t, marked, "")
	return source{
		served: true, settings: "folder: {path: inbox, " + complete + "settle: 50ms}, document: " + t.table, spell: record.json,
		deliver: func(l lot) {
			if name := t.drop("inbox", l); complete == marked {
				t.write(name+".ok", "")
			}
		},
		// A marker that is left would vouch for the next file of its name.
		drained: func() bool { return len(files("inbox/lot*"))+len(files("inbox/loading/*")) == 0 },
		nudge: func() {
			for _, note := range files("inbox/failed/*.error.txt") {
				t.Fatalf("an outage failed a file: %s", testbed.The(os.ReadFile(note))(t))
			}
		},
	}
}

// drop puts a complete file in a watched folder.
func (s *scope) drop(folder string, l lot) (name string) {
	name = filepath.Join(folder, l.name()+".jsonl")
	s.write(name+".tmp", l.lines(record.json))
	s.must(os.Rename(s.path(name+".tmp"), s.path(name)))
	return name
}
