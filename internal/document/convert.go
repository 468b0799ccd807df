package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/expression"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Convert fills b.Rows from b.In. Records that can be judged without the
// database get their outcome here; the others are left Pending.
func (p *Plan) Convert(b *Batch) {
	b.Outcomes = resized(b.Outcomes, len(b.In.Records))
	p.convert(&b.Rows, &b.In, &b.Origin, b.Outcomes)
}

// resized returns n zero elements, in s's memory if they fit.
func resized[T any](s []T, n int) []T {
	s = reused(s, n)
	clear(s)
	return s
}

// reused is resized without the zeroing.
func reused[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/16)
	}
	return s[:n]
}

// converter converts the records of one batch for one table.
type converter struct {
	*Rows
	*layout
	scope  *scope
	opPath *path
	extras map[uint16]*record.Fault
	counts []int // for each record of the block
	column value.Column
}

func (p *Plan) convert(rows *Rows, in *record.Batch, origin *Origin, outcomes []Outcome) {
	if rows.Plan != p || p.header == nil {
		rows.Plan, rows.layout = p, p.layout(in.Names)
	}
	rows.Columns, rows.Sparse = rows.layout.columns, false
	rows.Values = reused(rows.Values, len(in.Records)*len(rows.Columns))
	if p.keepsStored {
		rows.stored = resized(rows.stored, len(in.Records))
	}
	rows.scratch.Reset()
	rows.scratch.Verified = value.Clean(in.Data) && value.Clean(in.Decoded) && len(p.computed.sources) == 0

	c := converter{Rows: rows, layout: rows.layout, scope: newScope(in, origin), extras: map[uint16]*record.Fault{}}
	if p.OpField != "" {
		rows.ops, c.opPath = resized(rows.ops, len(in.Records)), newPath(p.OpField)
	}
	c.column = value.Column{Stride: len(c.columns), Text: in.Data, Refuse: func(row int) { c.counts[row] = amiss }}
	plain := p.computed.where == nil && !p.keyed() // so that a record that gives every column is done
	for from := 0; from < len(in.Records); from += len(c.counts) {
		c.block(from, min(from+c.blockSize(), len(in.Records)))
		for n, count := range c.counts {
			i := from + n
			if plain && count == len(c.columns) && in.Records[i].Fault == nil {
				continue
			}
			c.scope.at = i
			if fault := c.record(int32(i), count); fault == SkipFiltered {
				outcomes[i] = Outcome{Skipped, fault}
			} else if fault != nil {
				outcomes[i] = Outcome{Rejected, fault}
			}
		}
	}
	p.convertChildren(rows, c.scope, outcomes)
}

// record completes a record to whose row block has given so many values.
func (c *converter) record(i int32, given int) *record.Fault {
	p, in, row := c.Plan, c.scope.in, c.Row(i)
	if fault := in.Records[i].Fault; fault != nil {
		return fault
	}
	if p.computed.where != nil {
		if fault := p.filter(c.scope); fault != nil {
			return fault
		}
	}
	if c.opPath != nil {
		text, _, found := c.scope.follow(c.opPath)
		if c.ops[i] = parseOp(text); !found && p.Mirrors {
			c.ops[i] = p.Op
		} else if c.ops[i] == "" {
			cause := p.OpField + " is not an operation"
			return &record.Fault{Code: "operation", Cause: cause, Message: fmt.Sprintf(
				"%s: %s is not one of %v or 1 to 4", p.OpField, record.Quote(text), Ops)}
		}
	}

	op, fields := c.Op(i), in.FieldsOf(int(i))
	deleting := op == Delete // which reads only what finds the row
	if given == amiss || deleting {
		clear(row)
		given = 0
	} else {
		fields = nil
	}
	for n := range fields {
		f := &fields[n]
		at := c.fields[f.Name]
		switch {
		case at == extraField || at == unusedField && c.passedOver(f.Name, fields):
			if c.extras[f.Name] == nil {
				c.extras[f.Name] = p.extraFault(in.Names[f.Name])
			}
			return c.extras[f.Name]
		case at == unusedField || deleting && !slices.Contains(c.needed, at):
			continue
		case p.header == nil && !row[at].Absent(): // a header has been checked
			return record.Unreadable("a field is given twice", "%q and another both mean %s", in.Names[f.Name], c.columns[at].Name)
		}
		text := in.TextOf(f)
		v, fault := c.parsers[at].Parse(&c.scratch, text, f.Form)
		if fault != nil {
			return valueFault(c.columns[at], text, fault)
		}
		if !v.Present() && c.notNull[at] {
			return nullFault(c.columns[at])
		}
		row[at] = v
		given++
	}
	if p.targets != nil || p.loadID != nil || deleting && p.Mirrors {
		if fault := c.compute(row, deleting); fault != nil {
			return fault
		}
	}
	if given < len(row) {
		c.Sparse = c.Sparse || slices.ContainsFunc(row, value.Value.Absent)
		if op == Insert || op == InsertNew {
			if fault := c.Lacks(i); fault != nil {
				return fault
			}
		}
	}
	if op != Insert || p.Recover {
		return c.findable(row, op)
	}
	return nil
}

func (p *Plan) filter(s *scope) *record.Fault {
	if wanted, err := p.computed.where.Test(s); err != nil {
		return expressionFault("", "--where", err)
	} else if !wanted {
		return SkipFiltered
	}
	return nil
}

// compute fills the columns that come from paths, expressions and stamps.
func (c *converter) compute(row []value.Value, deleting bool) *record.Fault {
	p := c.Plan
	set := func(column *store.Column, text []byte, form value.Form) *record.Fault {
		at := c.position(column)
		v, fault := c.parsers[at].Parse(&c.scratch, text, form)
		if fault != nil {
			return valueFault(column, text, fault)
		}
		if row[at] = v; !v.Present() && c.notNull[at] {
			return nullFault(column)
		}
		return nil
	}
	for n, column := range p.targets {
		if deleting && !slices.Contains(c.needed, c.position(column)) {
			continue
		}
		text, form, found, err := p.computed.sources[n].get(c.scope)
		if err != nil {
			return expressionFault(column.Name, "--set "+column.Name, err)
		} else if !found {
			continue
		}
		if fault := set(column, text, form); fault != nil {
			return fault
		}
	}
	if deleting && p.Mirrors && len(p.Key) == 1 && row[c.position(p.Key[0])].Absent() {
		if key := c.scope.origin.envelope(c.scope.at).Key; key != nil && len(c.scope.in.FieldsOf(c.scope.at)) == 0 {
			return set(p.Key[0], key, value.Quoted)
		}
	}
	if p.number != nil {
		if fault := set(p.number, c.scratch.Digits(c.scope.origin.Number(c.scope.at)), value.Number); fault != nil {
			return fault
		}
	}
	if p.loadID != nil {
		return set(p.loadID, c.scratch.Digits(c.scope.origin.LoadID), value.Number)
	}
	return nil
}

// findable checks that a record gives its key and its version. One that may be
// inserted can leave a generated key to the database.
func (c *converter) findable(row []value.Value, op Op) *record.Fault {
	for _, at := range c.needed {
		column := c.columns[at]
		generated := row[at].Absent() && column.Serial && op != Update && op != Delete && !c.Plan.Recover
		if !row[at].Present() && !generated {
			return nullFault(column)
		}
	}
	return nil
}

var opCodes = [...]Op{1: Insert, 2: Update, 3: Delete, 4: Upsert}

func parseOp(text []byte) Op {
	name := strings.TrimSpace(string(text))
	for _, op := range Ops {
		if strings.EqualFold(name, string(op)) {
			return op
		}
	}
	if code, err := strconv.Atoi(name); err == nil && code > 0 && code < len(opCodes) {
		return opCodes[code]
	}
	return ""
}

func valueFault(c *store.Column, text []byte, fault *value.Fault) *record.Fault {
	return &record.Fault{
		Code: fault.Code, Column: c.Name, Cause: c.Name + " " + fault.Phrase,
		Message: c.Name + ": " + record.Quote(text) + " " + fault.Phrase,
	}
}

func expressionFault(column, setting string, err error) *record.Fault {
	refusal := store.Refused("expression", column, setting+": ", err.Error())
	if failure, ok := errors.AsType[expression.ValueError](err); ok && failure.Code == value.Unsettled {
		refusal.Code = value.Unsettled
	}
	return &refusal.Fault
}
