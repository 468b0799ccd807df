package document

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// nested is a child table's records, gathered from the lists in a batch.
type nested struct {
	in       record.Batch
	objects  json.Objects
	decoder  jsontext.Decoder
	outcomes []Outcome
	joins    []*value.Parser // read the parent's values as the database spells them
}

// convertChildren converts the lists inside the pending records. A bad child rejects its parent.
func (p *Plan) convertChildren(rows *Rows, s *scope, outcomes []Outcome) {
	if len(rows.Children) != len(p.Children) {
		rows.Children = nil
		for range p.Children {
			rows.Children = append(rows.Children, &Rows{})
		}
	}
	for n, plan := range p.Children {
		child, field := rows.Children[n], newPath(plan.Field)
		child.Lists, child.records, child.parents = resized(child.Lists, len(outcomes)), child.records[:0], child.parents[:0]
		child.nested.in.Reset()
		child.nested.objects.Reset()
		for s.at = range outcomes {
			if outcomes[s.at].Status != Pending || rows.Op(int32(s.at)) == Delete {
				continue
			}
			text, form, found := s.follow(field)
			list := List{From: int32(len(child.records)), Given: found}
			if fault := child.nested.split(text, form, s.in.Records[s.at].Line); fault != nil {
				outcomes[s.at] = Outcome{Rejected, plan.Within(fault)}
			}
			for len(child.records) < len(child.nested.in.Records) {
				child.records, child.parents = append(child.records, rows.Record(int32(s.at))), append(child.parents, int32(s.at))
			}
			list.To = int32(len(child.records))
			child.Lists[s.at] = list
		}

		child.nested.in.Names = child.nested.objects.Names()
		child.nested.outcomes = resized(child.nested.outcomes, len(child.records))
		plan.convert(child, &child.nested.in, s.origin.below(child), child.nested.outcomes)
		child.nested.joins = child.nested.joins[:0]
		for _, c := range plan.Join.Columns {
			child.nested.joins = append(child.nested.joins, value.NewParser(c.Type, value.Reading{}))
		}
		for i, list := range child.Lists {
			for row := list.From; row < list.To && outcomes[i].Status == Pending; row++ {
				if fault := child.faultOf(row, rows, int32(i)); fault != nil {
					outcomes[i] = Outcome{Rejected, plan.Within(fault)}
				}
			}
		}
	}
}

// split adds a list's objects as records. A lone object is a list of one.
func (n *nested) split(list []byte, form value.Form, line int64) *record.Fault {
	if form == value.Nothing || form.Untyped() && len(list) == 0 {
		return nil
	}
	d := &n.decoder
	d.Reset(bytes.NewBuffer(list), json.Lenient...)
	if form == value.String || d.PeekKind() != '[' && d.PeekKind() != '{' {
		return record.Unreadable("not a list of objects", "%s", record.Quote(list))
	}
	if d.PeekKind() == '[' {
		_, _ = d.ReadToken() // just peeked at
	}
	for more := d.PeekKind() != ']'; more; more = d.StackDepth() > 0 && d.PeekKind() != ']' {
		object, err := d.ReadValue()
		if err != nil {
			return record.Unreadable("not valid JSON", "%v", err)
		}
		if n.objects.Crowded() {
			return record.Unreadable("too many fields", "the limit is %d", record.MaxNames)
		}
		start := len(n.in.Data)
		n.in.Data = append(n.in.Data, object...)
		n.in.Add(line, start, len(n.in.Data), n.objects.Split(&n.in, start, len(n.in.Data)))
	}
	return nil
}

// faultOf says why a child row makes its parent a reject, if it does.
func (r *Rows) faultOf(row int32, parent *Rows, parentRow int32) *record.Fault {
	if outcome := r.nested.outcomes[row]; outcome.Status == Rejected {
		return outcome.Reason
	}
	// The foreign key comes from the parent. A child may repeat it, but not contradict it.
	for n, c := range r.Plan.Join.Columns {
		own := r.Row(row)[slices.Index(r.Columns, c)]
		if !own.Present() {
			continue
		}
		column := parent.Plan.Table.Column(r.Plan.Join.ParentColumns[n])
		at := slices.Index(parent.Columns, column)
		inherited := parent.Plan.Join != nil && slices.Contains(parent.Plan.Join.Columns, column)
		if at >= 0 && parent.Row(parentRow)[at].Present() {
			if bytes.Equal(c.Type.AppendText(nil, own), column.Type.AppendText(nil, parent.Row(parentRow)[at])) {
				continue
			}
		} else if inherited {
			continue
		}
		return r.Explain(row, store.Refusal{
			Fault:   record.Fault{Code: record.ForeignKey, Column: c.Name, Cause: c.Name + " is not its parent's " + column.Name},
			Columns: []*store.Column{c},
		})
	}
	return nil
}

// Wanted reports whether a child row is to be written, rather than left out by its where.
func (r *Rows) Wanted(row int32) bool { return r.nested.outcomes[row].Status == Pending }

// JoinKey appends the child's foreign key for a stored parent row, given its values in parent.Joined.
func (r *Rows) JoinKey(key []value.Value, parent *Plan, joined store.Row) ([]value.Value, *record.Fault) {
	for n, name := range r.Plan.Join.ParentColumns {
		text := joined[slices.Index(parent.Joined, parent.Table.Column(name))]
		form := value.Quoted
		if text == nil {
			form = value.Nothing
		}
		v, fault := r.nested.joins[n].Parse(&r.scratch, text, form)
		if fault != nil {
			return nil, valueFault(r.Plan.Join.Columns[n], text, fault)
		}
		key = append(key, v)
	}
	return key, nil
}
