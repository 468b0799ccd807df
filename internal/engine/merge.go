package engine

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// repeated is a key whose records are being folded into one row.
type repeated struct {
	first, latest int32 // of all its records, and of those that are written
	stored        bool
	values        []value.Value
	sums          map[int]*sum // by position
}

// sum is the amounts added to a column so far, with the least and the most that they have come to.
type sum struct{ total, low, high decimal.Decimal }

// gather finds the key of each picked row, and lists them.
func gather(rows *document.Rows, pick []int32, identify identifier) (byRow []*repeated, keys []*repeated, err error) {
	byRow = make([]*repeated, pick[len(pick)-1]+1)
	byID, reader := map[uint64]*repeated{}, newKeyReader(rows, rows.Plan.Key)
	for _, row := range pick {
		id, _ := identify(row)
		key := byID[id]
		if key == nil {
			key = &repeated{first: row, latest: store.NoRow}
			byID[id], keys = key, append(keys, key)
		} else if !inexact(rows.Plan.Key) && !reader.same(row, key.first) {
			return nil, nil, errUnfolded
		}
		byRow[row] = key
	}
	return byRow, keys, nil
}

// merge lets a row's values follow those so far. It reports whether its amounts are exact numbers.
func (k *repeated) merge(set []store.Assignment, columns []*store.Column, row []value.Value) bool {
	if k.values == nil {
		k.values = slices.Clone(row)
	}
	for _, a := range set {
		switch v, t := row[a.At], &columns[a.At].Type; {
		case !a.Add && !v.Absent():
			k.values[a.At] = v
		case a.Add && v.Present():
			amount, err := decimal.NewFromString(string(t.AppendText(nil, v)))
			if err != nil {
				return false
			}
			k.add(a.At, amount)
		}
	}
	return true
}

func (k *repeated) add(at int, amount decimal.Decimal) {
	if k.sums == nil {
		k.sums = map[int]*sum{}
	}
	if k.sums[at] == nil {
		k.sums[at] = &sum{}
	}
	s := k.sums[at]
	s.total = s.total.Add(amount)
	s.low, s.high = decimal.Min(s.low, s.total), decimal.Max(s.high, s.total)
}

// legs are amounts that lead to the total by way of both extremes, so that the column's range is tested as the records would have.
func (s *sum) legs() []decimal.Decimal {
	if s.high.Sub(s.low).Equal(s.total.Abs()) {
		return []decimal.Decimal{s.total}
	}
	return []decimal.Decimal{s.high, s.low.Sub(s.high), s.total.Sub(s.low)}
}

// updateOf makes an update like another for the merged rows, unless an amount does not fit its column.
func updateOf(keys []*repeated, like *store.Statement, rows *document.Rows) (_ *store.Statement, ok bool) {
	st := &store.Statement{
		Verb: store.Update, Table: rows.Plan.Table, Key: like.Key, Set: like.Set,
		Rows: &store.Rows{Columns: rows.Columns, Sparse: true},
	}
	var scratch value.Scratch
	for _, key := range keys {
		legs, steps := map[int][]decimal.Decimal{}, min(1, len(key.values))
		for at, sum := range key.sums {
			legs[at] = sum.legs()
			steps = max(steps, len(legs[at]))
		}
		for step := range steps {
			row := addRow(st, step, key.values)
			for at, amounts := range legs {
				var fault *value.Fault
				if row[at] = value.Null; step < len(amounts) {
					text := amounts[step].StringFixed(max(0, -key.sums[at].total.Exponent()))
					row[at], fault = rows.Parser(at).Parse(&scratch, []byte(text), value.Number)
				}
				if fault != nil {
					return nil, false
				}
			}
		}
	}
	if len(st.Steps) == 1 {
		st.Steps = nil
	}
	return st, true
}

// addRow adds a copy of some values to a step of a statement, and returns it.
func addRow(st *store.Statement, step int, values []value.Value) []value.Value {
	if step == len(st.Steps) {
		st.Steps = append(st.Steps, nil)
	}
	n := int32(len(st.Pick))
	st.Pick, st.Steps[step], st.Values = append(st.Pick, n), append(st.Steps[step], n), append(st.Values, values...)
	return st.Row(n)
}
