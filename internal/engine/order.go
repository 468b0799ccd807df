package engine

import (
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// This file says when records may be applied in another order than their own,
// or together, with the same result.

func anywhere(rows *document.Rows, is func(*document.Rows) bool) bool {
	return is(rows) || slices.ContainsFunc(rows.Children, func(child *document.Rows) bool { return anywhere(child, is) })
}

// numbered reports whether inserting the rows makes the database count out ids.
func numbered(rows *document.Rows) bool {
	return slices.ContainsFunc(rows.Plan.Table.Columns, func(c *store.Column) bool {
		if !c.Serial || rows.Plan.Join != nil && slices.Contains(rows.Plan.Join.Columns, c) {
			return false
		}
		at := slices.Index(rows.Columns, c)
		for i := at; at >= 0 && i < len(rows.Values); i += len(rows.Columns) {
			if !rows.Values[i].Present() {
				return true
			}
		}
		return at < 0
	})
}

// owner returns the columns that tie a stored row to one record's key.
func owner(p *document.Plan) []*store.Column {
	if p.Join != nil {
		return p.Join.Columns
	}
	return p.Key
}

// sharedKeys returns the unique keys in which one record's row can stand in
// another's way, although the records have different keys.
func sharedKeys(rows *document.Rows, own []*store.Column) (shared []*store.Key) {
	for _, key := range rows.Plan.Table.Keys {
		given := slices.ContainsFunc(key.Columns, func(c *store.Column) bool { return c.Generated || slices.Contains(rows.Columns, c) })
		if given && (key.Irregular || !document.Covers(key.Columns, own)) {
			shared = append(shared, key)
		}
	}
	return shared
}

// innerReferences returns the foreign keys by which a row can need another record's row.
func innerReferences(root, p *document.Plan) (inner []*store.Reference) {
	for _, ref := range p.Table.References {
		if ref != p.Join && slices.ContainsFunc(root.Tree(), func(other *document.Plan) bool { return other.Table.Name == ref.Parent }) {
			inner = append(inner, ref)
		}
	}
	return inner
}

// commute reports whether records with different keys may be applied in any
// order. The order of generated ids in the rows' own table is left aside.
func commute(root *document.Plan, rows *document.Rows) bool {
	return !anywhere(rows, func(r *document.Rows) bool {
		own := owner(r.Plan)
		if r == rows {
			own = r.Plan.Key
		}
		return r.Plan.Table.Triggers || innerReferences(root, r.Plan) != nil ||
			rows.Plan.Key != nil && sharedKeys(r, own) != nil || r != rows && numbered(r)
	})
}

// guessable reports whether a batch written before its turn is either right or seen to fail.
func guessable(rows *document.Rows) bool {
	p := rows.Plan
	inserts := p.OpField != "" || p.Op != document.Update && p.Op != document.Delete
	return commute(p, rows) && !inexact(p.Key) && (!inserts || !numbered(rows))
}

// steps splits rows into sets without a repeated key, to be applied one after
// another. Where records commute, step n holds each key's n-th record, and
// reordered is true. Otherwise a step ends before each repeat.
func (a *applier) steps(rows *document.Rows, pick []int32, identify identifier) (steps [][]int32, reordered bool) {
	if identify == nil {
		return slices.Collect(slices.Chunk(pick, 1)), false
	}
	reordered = commute(a.Plan, rows) && (rows.Plan.Join == nil || !numbered(rows))
	a.keys = a.keys.emptied(len(pick))
	after := a.keys // the first step that a key's next record may be in
	steps = [][]int32{make([]int32, 0, len(pick))}
	for _, row := range pick {
		var step int32
		id, whole := identify(row)
		if whole {
			step, _ = after.get(id)
		}
		if !reordered {
			step = max(step, int32(len(steps)-1))
		}
		if int(step) == len(steps) {
			steps = append(steps, nil)
		}
		if steps[step] = append(steps[step], row); whole {
			after.put(id, step+1)
		}
	}
	return steps, reordered
}
