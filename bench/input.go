package main

import "iter"

// A version tells apart the rows that one id has in turn. Zero is no row.
type version uint8

const (
	stored  version = iota + 1 // in the table beforehand, or in a file of plain inserts
	changed                    // as the file has it
	again                      // the second time the file has it
)

type fault int

const (
	good fault = iota
	wrongType
	duplicateKey
	failsCheck
	failsTrigger
)

// A record is the plan for one line of a file.
type record struct {
	id      int
	version version
	op      string // as for --op, or "add"
	fault   fault
}

// An input is a generated file.
type input struct {
	name    string // says what the plan is; with the size, it names the file
	shape   shape
	size    int
	plan    func(i int) record
	layout  layout
	columns int // how many of the shape's columns the file has; zero for all

	values   func(record) []value // if set, in place of those that the shape draws
	fileName func(n int) string   // if set, the records are in a folder of small files
}

func (in input) records() iter.Seq[record] {
	return func(yield func(record) bool) {
		for i := 0; i < in.size && yield(in.plan(i)); i++ {
		}
	}
}

// fields returns a record's values as the file has them.
func (in input) fields(r record) []value {
	if in.values != nil {
		return in.values(r)
	}
	row := in.shape.row(r.id, r.version)
	switch r.fault {
	case wrongType:
		row[qtyColumn] = text("many")
	case failsCheck:
		row[qtyColumn] = number(-1)
	case failsTrigger:
		row[qtyColumn] = number(0)
	}
	return row[:in.width()]
}

func (in input) width() int {
	if in.columns == 0 {
		return len(in.shape.columns)
	}
	return in.columns
}

// inserts is a clean file with ids from 1 to size.
func inserts(s shape, size int) input {
	plan := func(i int) record { return record{id: i + 1, version: stored, op: "insert"} }
	return input{name: s.name, shape: s, size: size, plan: plan, layout: csvLayout}
}

// changes applies one operation to the ids from 1 to size.
func changes(op string, size int) input {
	in := inserts(mixed, size)
	in.name = op
	in.plan = func(i int) record { return record{id: i + 1, version: changed, op: op} }
	return in
}

// inFiles is a folder of so many small files.
func inFiles(name string, files int, fileName func(n int) string) input {
	in := inserts(mixed, files*smallFile)
	in.name, in.fileName = name, fileName
	return in
}

// alternating cycles through the four operations, on a table that has the odd ids.
func alternating(size int) input {
	in := inserts(mixed, size)
	in.name, in.layout = "alternating", csvWithOpLayout
	ops := []string{"update", "insert", "delete", "upsert"}
	in.plan = func(i int) record { return record{id: i + 1, version: changed, op: ops[i%len(ops)]} }
	return in
}

// with returns the input with about the given percentage of its records edited.
// They fall at uneven distances, as real faults do, and are never the first.
func (in input) with(name string, percent uint64, edit func(r record, i int) record) input {
	plan := in.plan
	in.name += ", " + name
	in.plan = func(i int) record {
		if i == 0 || scatter(i)%100 >= percent {
			return plan(i)
		}
		return edit(plan(i), i)
	}
	return in
}

// withFaults spoils records, each in one of the given ways.
func (in input) withFaults(name string, percent uint64, faults ...fault) input {
	return in.with(name, percent, func(r record, i int) record {
		r.fault = faults[scatter(i)/100%uint64(len(faults))]
		if r.fault == duplicateKey {
			r.id, r.version = in.earlierID(i, percent), again
		}
		return r
	})
}

// withRepeats gives records the key of an earlier one.
func (in input) withRepeats(name string, percent uint64) input {
	return in.with(name, percent, func(r record, i int) record {
		r.id, r.version = in.earlierID(i, percent), again
		return r
	})
}

// earlierID picks an unedited record before the i-th: as often one close by as one from anywhere.
func (in input) earlierID(i int, percent uint64) int {
	reach := i
	if scatter(-i)&1 == 0 {
		reach = min(i, 100)
	}
	j := i - 1 - int(scatter(-i)>>1%uint64(reach))
	for j > 0 && scatter(j)%100 < percent {
		j--
	}
	return in.plan(j).id
}

// scatter hashes a record's number.
func scatter(i int) uint64 {
	x := uint64(i) * 0x9e3779b97f4a7c15
	x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	return x ^ x>>29
}
