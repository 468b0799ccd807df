package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A trial is a load whose outcome is known, to be put through crashes and outages.
type trial struct {
	schema string
	files  map[string]string
	args   []string

	query   string // shows all that the load changes
	rows    []string
	rejects []reject
	counts  counts
}

func (tr trial) setUp(r *rig) {
	r.t.Helper()
	if tr.schema != "" {
		r.exec(tr.schema)
	}
	for name, content := range tr.files {
		r.write(name, content)
	}
}

func (tr trial) with(args ...string) trial {
	tr.args = slices.Concat(tr.args, args)
	return tr
}

// check says what was lost, doubled or changed.
func (tr trial) check(r *rig) error {
	r.t.Helper()
	return errors.Join(differ("rows", r.rows(tr.query), tr.rows), differ("rejects", r.rejects(), tr.rejects))
}

// verify checks the run that finished the load, and then the database.
func (tr trial) verify(r *rig, last result) {
	r.t.Helper()
	last.exits(clean, withRejects)
	must(r.t, tr.check(r))
	last.finishes(tr.counts)
}

// An outcome is what becomes of one record.
type outcome int

const (
	written outcome = iota
	rejected
	skipped
)

// A draft is a trial's file being written, with the outcomes of its records so far.
type draft struct {
	name    string
	content strings.Builder
	lines   int
	rejects []reject
	counts  counts
}

func (d *draft) addLine(text string) {
	d.content.WriteString(text + "\n")
	d.lines += 1 + strings.Count(text, "\n")
}

func (d *draft) addRecord(raw string, o outcome) {
	switch o {
	case written:
		d.counts.Written++
	case skipped:
		d.counts.Skipped++
	case rejected:
		d.counts.Rejected++
		d.rejects = append(d.rejects, reject{d.lines + 1, raw})
	}
	d.addLine(raw)
}

func (d *draft) trial(schema, query string, rows []string) trial {
	return trial{
		schema: schema, files: map[string]string{d.name: d.content.String()}, args: []string{d.name},
		query: query, rows: rows, rejects: d.rejects, counts: d.counts,
	}
}

// keyless loads n records into a table with no key, where only the ledger can prevent a second copy.
func keyless(n int) trial {
	file := draft{name: "t.csv"}
	file.addLine(bom + "id,note")
	var rows []string
	for i := range n {
		id := i / 2 // records come in pairs, most of them equal, and both must be kept
		switch {
		case i%17 == 3:
			file.addRecord("wrong type,a", rejected)
		case i%41 == 7:
			file.addRecord("-1,fails the check", rejected)
		case i%10 == 5:
			file.addRecord(fmt.Sprintf("%d,\"b\n1,c\"", id), written)
			rows = append(rows, fmt.Sprintf("%d|b\n1,c", id))
		default:
			file.addRecord(fmt.Sprintf("%d,a", id), written)
			rows = append(rows, fmt.Sprintf("%d|a", id))
		}
	}
	return file.trial("CREATE TABLE t (id integer CHECK (id >= 0), note text)", allNotes, rows)
}
