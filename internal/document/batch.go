package document

import (
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Batch is a run of records on its way from a source to the tables.
type Batch struct {
	Origin
	In       record.Batch
	Rows     Rows // row i is record i
	Outcomes []Outcome
}

// Outcome is what became of a record.
type Outcome struct {
	Status Status
	Reason *record.Fault // if it was rejected or skipped
}

// Status is the kind of an outcome.
type Status uint8

// A record is Pending until it has been tried.
const (
	Pending Status = iota
	Rejected
	Skipped
	Inserted
	Updated
	Deleted
)

// Written reports whether the record took effect.
func (o Outcome) Written() bool { return o.Status >= Inserted }

// Rows are a batch's rows for one table.
type Rows struct {
	store.Rows
	Plan     *Plan
	Children []*Rows

	// For a child.
	Lists   []List  // for each row of the parent
	parents []int32 // for each row: its parent's
	records []int32 // for each row: the record that it is part of

	ops     []Op        // for each row, if they differ
	stored  []store.Row // for each row that was written, if the plan keeps them
	layout  *layout
	scratch value.Scratch
	nested  nested
}

// List is a parent row's children in one field.
type List struct {
	From, To int32
	Given    bool
}

// Op returns a row's operation.
func (r *Rows) Op(row int32) Op {
	if r.Plan.OpField != "" {
		return r.ops[row]
	}
	return r.Plan.Op
}

// Record returns the record that a row is part of.
func (r *Rows) Record(row int32) int32 {
	if r.Plan.Join != nil {
		return r.records[row]
	}
	return row
}

// Assignments returns what an update sets: every column but the key.
func (r *Rows) Assignments() []store.Assignment {
	set := []store.Assignment{}
	for at, c := range r.Columns {
		if !slices.Contains(r.Plan.Key, c) {
			set = append(set, store.Assignment{At: at, Add: slices.Contains(r.Plan.added, c)})
		}
	}
	return set
}

// Parser returns the parser of the values at a position.
func (r *Rows) Parser(at int) *value.Parser { return r.layout.parsers[at] }

// Lacks returns the fault of a row that cannot be inserted for want of a value.
func (r *Rows) Lacks(row int32) *record.Fault {
	values := r.Row(row)
	for _, at := range r.layout.required {
		if !values[at].Present() {
			return nullFault(r.Columns[at])
		}
	}
	return nil
}

func nullFault(c *store.Column) *record.Fault {
	refusal := store.NullRefusal(c.Name)
	return &refusal.Fault
}

// Explain completes a refusal of a row with the values at fault.
func (r *Rows) Explain(row int32, refusal store.Refusal) *record.Fault {
	fault := refusal.Fault
	if fault.Message == "" {
		positions, _ := r.Positions(refusal.Columns)
		values := store.Join(positions, ", ", func(at int) string {
			if v := r.Row(row)[at]; v.Present() {
				return r.Columns[at].Name + " is " + record.Quote(r.Columns[at].Type.AppendText(nil, v))
			}
			return r.Columns[at].Name + " has no value"
		})
		fault.Message = strings.TrimSuffix(fault.Cause+": "+values, ": ")
	}
	return &fault
}

// Within says that a fault is in one of the plan's records, if those are children.
func (p *Plan) Within(fault *record.Fault) *record.Fault {
	if p.Join == nil {
		return fault
	}
	return &record.Fault{Code: fault.Code, Column: fault.Column, Cause: p.Field + ": " + fault.Cause, Message: p.Field + ": " + fault.Message}
}

// Texts returns the text that record i gives for each column, whether or not it is valid there.
func (b *Batch) Texts(i int) map[*store.Column][]byte {
	texts := map[*store.Column][]byte{}
	give := func(c *store.Column, text []byte, form value.Form) {
		if form != value.Nothing && (form != value.Bare || len(text) > 0) {
			texts[c] = text
		}
	}
	for _, f := range b.In.FieldsOf(i) {
		if at := b.Rows.layout.fields[f.Name]; at >= 0 {
			give(b.Rows.Columns[at], b.In.Text(f), f.Form)
		}
	}
	s := newScope(&b.In, &b.Origin)
	s.at = i
	for n, c := range b.Rows.Plan.targets {
		if text, form, found, err := b.Rows.Plan.computed.sources[n].get(s); found && err == nil {
			give(c, text, form)
		}
	}
	return texts
}

// Overwrites reports whether a record replaces or removes stored values, rather than only adding to them.
func (r *Rows) Overwrites(row int32) bool {
	switch r.Op(row) {
	case Insert, InsertNew:
		return false
	case Delete, Replace:
		return true
	}
	return slices.ContainsFunc(r.Children, func(child *Rows) bool { return child.Lists[row].Given }) ||
		slices.ContainsFunc(r.Assignments(), func(a store.Assignment) bool { return !a.Add && !r.Row(row)[a.At].Absent() })
}
