package document

import (
	"slices"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// KeepStored has every write bring back its whole row, for AppendChange.
func (p *Plan) KeepStored() {
	for _, plan := range p.Tree() {
		plan.keepsStored, plan.Joined = true, plan.Table.Columns
	}
}

// Keep notes the rows as a statement has left them.
func (r *Rows) Keep(st *store.Statement, hits []store.Hit) {
	if !r.Plan.keepsStored || st.Verb != store.Insert && st.Verb != store.Update {
		return
	}
	for _, row := range st.Pick {
		r.stored[row] = nil
	}
	for _, hit := range hits {
		r.stored[hit.Row] = hit.Values
	}
}

var changeNames = map[Status]string{Inserted: "insert", Updated: "update", Deleted: "delete"}

// AppendChange appends what a written record did, as JSON on one line.
func (b *Batch) AppendChange(dst []byte, i int) []byte {
	dst = append(dst, `{"op":"`+changeNames[b.Outcomes[i].Status]+`","source":`...)
	dst = append(value.AppendString(dst, []byte(b.Source)), `,"document":`...)
	return append(b.Rows.appendStored(dst, int32(i)), '}')
}

// appendStored appends a row as it is stored, or the key of one that is deleted, with the children that its record gave.
func (r *Rows) appendStored(dst []byte, row int32) []byte {
	p := r.Plan
	dst = append(dst, '{')
	if r.Op(row) == Delete {
		var key store.Row
		for _, c := range p.Key {
			key = append(key, c.Type.AppendText([]byte{}, r.Row(row)[slices.Index(r.Columns, c)]))
		}
		if dst = AppendMembers(dst, p.Key, key); p.Join != nil {
			dst = append(dst, `,"_deleted":true`...)
		}
		return append(dst, '}')
	}
	dst = AppendMembers(dst, p.Joined, r.stored[row])
	for _, child := range r.Children {
		list := child.Lists[row]
		if !list.Given {
			continue
		}
		dst = append(value.AppendString(append(dst, ','), []byte(child.Plan.Field)), ":["...)
		for below := list.From; below < list.To; below++ {
			if !child.Wanted(below) || child.stored[below] == nil && child.Op(below) != Delete {
				continue
			}
			if dst[len(dst)-1] != '[' {
				dst = append(dst, ',')
			}
			dst = child.appendStored(dst, below)
		}
		dst = append(dst, ']')
	}
	return append(dst, '}')
}

// AppendMembers appends a stored row as the members of a JSON object.
func AppendMembers(dst []byte, columns []*store.Column, row store.Row) []byte {
	for i, text := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(value.AppendString(dst, []byte(columns[i].Name)), ':')
		dst = columns[i].Type.AppendJSON(dst, text)
	}
	return dst
}
