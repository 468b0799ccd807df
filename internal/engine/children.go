package engine

import (
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// applyChildren applies the children of the rows just inserted and updated.
func (a *applier) applyChildren(rows *document.Rows, inserted, updated []store.Hit) error {
	if len(rows.Children) == 0 {
		return nil
	}
	parents := slices.Concat(inserted, updated)
	slices.SortFunc(parents, store.ByRow)
	for _, child := range rows.Children {
		// A list replaces the stored children, unless they carry operations of their own.
		replaced := slices.DeleteFunc(slices.Clone(updated), func(parent store.Hit) bool {
			return child.Plan.Key != nil || !child.Lists[parent.Row].Given && rows.Op(parent.Row) != document.Replace
		})
		if err := a.clear(rows, child, replaced); err != nil {
			return err
		}
		pick, err := a.link(rows, child, parents)
		if err != nil {
			return err
		}
		if err := a.apply(child, pick); err != nil {
			return err
		}
	}
	return nil
}

// link gives the children of stored parents their foreign key, and returns them.
func (a *applier) link(rows, child *document.Rows, parents []store.Hit) (pick []int32, err error) {
	positions, _ := child.Positions(child.Plan.Join.Columns)
	var key []value.Value
	for n, parent := range parents {
		list := child.Lists[parent.Row]
		if list.From == list.To {
			continue
		}
		if n > 0 && parents[n-1].Row == parent.Row {
			return nil, errors.New("a key matches several rows of " + rows.Plan.Table.Name.Table + ", so its children have no one parent; use a unique key")
		}
		joined, fault := child.JoinKey(key[:0], rows.Plan, parent.Values)
		if key = joined; fault != nil {
			return nil, a.reject(child, list.From, fault)
		}
		for row := list.From; row < list.To; row++ {
			for i, at := range positions {
				child.Row(row)[at] = key[i]
			}
		}
		pick = appendList(pick, child, parent.Row)
	}
	return pick, nil
}

// appendList appends the wanted children of one parent row.
func appendList(pick []int32, child *document.Rows, parent int32) []int32 {
	for row := child.Lists[parent].From; row < child.Lists[parent].To; row++ {
		if child.Wanted(row) {
			pick = append(pick, row)
		}
	}
	return pick
}

// clear deletes the stored children of parents, and theirs first.
func (a *applier) clear(rows, child *document.Rows, parents []store.Hit) error {
	st := &store.Statement{Verb: store.Find, Table: child.Plan.Table, Rows: &store.Rows{Columns: child.Plan.Join.Columns}, Returning: child.Plan.Joined}
	for at := range st.Columns {
		st.Key = append(st.Key, at)
	}
	for _, parent := range parents {
		// A parent's value that does not fit the child's column has no children.
		if values, fault := child.JoinKey(st.Values, rows.Plan, parent.Values); fault == nil {
			st.Values, st.Pick = values, append(st.Pick, int32(len(st.Pick)))
		}
	}
	if len(st.Pick) == 0 {
		return nil
	}
	if len(child.Children) > 0 {
		stored, err := a.tx.Run(a.ctx, st)
		for _, grandchild := range child.Children {
			if err == nil {
				err = a.clear(child, grandchild, stored.Hits)
			}
		}
		if err != nil {
			return err
		}
	}
	st.Verb, st.Returning = store.Delete, nil
	result, err := a.tx.Run(a.ctx, st)
	if err == nil && len(result.Refused) > 0 {
		return &result.Refused[0]
	}
	return err
}
