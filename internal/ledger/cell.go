package ledger

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// cell ties a struct's field to a column, so that one list gives a table's
// definition, its reads and its writes. The first cell is the generated id.
type cell struct {
	name string
	typ  value.Type
	get  func() value.Value
	set  func(value.Value)
}

func intCell[T int64 | uint64](name string, p *T) cell {
	return cell{name, integer, func() value.Value { return value.OfInt(int64(*p)) }, func(v value.Value) { *p = T(v.Int()) }}
}

func textCell[T ~string](name string, t value.Type, p *T) cell {
	return cell{name, t, func() value.Value { return value.OfString(Storable(string(*p))) }, func(v value.Value) { *p = T(v.Bytes()) }}
}

func bytesCell(name string, p *[]byte) cell {
	return cell{name, value.Type{Kind: value.Bytes}, func() value.Value { return value.OfBytes(*p) }, func(v value.Value) { *p = v.Bytes() }}
}

// timeCell keeps the zero time as NULL.
func timeCell(name string, p *time.Time) cell {
	get := func() value.Value {
		if p.IsZero() {
			return value.Null
		}
		return value.OfTime(*p)
	}
	return cell{name, instant, get, func(v value.Value) { *p = v.Time() }}
}

// orNull keeps a text cell's empty string as NULL.
func orNull(c cell) cell {
	get := c.get
	c.get = func() value.Value {
		if v := get(); len(v.Bytes()) > 0 {
			return v
		}
		return value.Null
	}
	return c
}

// Storable replaces what a text column would refuse.
func Storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

func tableOf(name store.Name, cells []cell) *store.Table {
	table := &store.Table{Name: name}
	for i, c := range cells {
		table.Columns = append(table.Columns, &store.Column{Name: c.name, Type: c.typ, Serial: i == 0})
	}
	return table
}

func (l *Ledger) list(cells []cell, after string) string {
	return store.Join(cells, ", ", func(c cell) string { return l.dialect.Quote(c.name) + after })
}

func argsOf(cells []cell) (args []store.Arg) {
	for _, c := range cells {
		args = append(args, store.Arg{Kind: c.typ.Kind, Value: c.get()})
	}
	return args
}

// stored is a pointer to a struct that is a row of one of the tables.
type stored[T any] interface {
	*T
	cells() []cell
}

// selectAll reads whole rows. from is the SQL after FROM.
func selectAll[T any, P stored[T]](ctx context.Context, l *Ledger, tx store.Tx, from string, args ...store.Arg) ([]T, error) {
	var item T
	cells := P(&item).cells()
	answer, err := l.query(ctx, tx, "SELECT "+l.list(cells, "")+" FROM "+from, args...)
	var parsers []*value.Parser
	for _, c := range cells {
		parsers = append(parsers, value.NewParser(value.Type{Kind: c.typ.Kind, Scale: c.typ.Scale}, value.Reading{}))
	}
	var scratch value.Scratch
	items := make([]T, len(answer.Rows))
	for i, row := range answer.Rows {
		for n, text := range row {
			if text == nil {
				continue
			}
			v, fault := parsers[n].Parse(&scratch, text, value.String)
			if fault != nil {
				return nil, fmt.Errorf("the ledger's %s %q %s", cells[n].name, text, fault.Phrase)
			}
			cells[n].set(v)
		}
		items[i], item = item, *new(T)
	}
	return items, err
}

// selectPage is selectAll for the first few rows. It stops once a column's values
// come to some bytes, since one of them may have many megabytes.
func selectPage[T any, P stored[T]](ctx context.Context, l *Ledger, tx store.Tx, column string, rows, bytes int, from string, args ...store.Arg) ([]T, error) {
	sizes, err := l.query(ctx, tx, "SELECT length("+l.dialect.Quote(column)+") FROM "+from+" LIMIT "+strconv.Itoa(rows), args...)
	n := 0
	for ; n < len(sizes.Rows) && bytes > 0; n++ {
		bytes -= int(sizes.Rows[n].Int(0))
	}
	if n == 0 {
		return nil, err
	}
	return selectAll[T, P](ctx, l, tx, from+" LIMIT "+strconv.Itoa(n), args...)
}

// addAll stores rows by the store's bulk path. Either all have an id already, or none.
func addAll[T any, P stored[T]](ctx context.Context, l *Ledger, tx store.Tx, name string, items []T) error {
	if len(items) == 0 {
		return nil
	}
	item := items[0]
	cells := P(&item).cells()
	table := tableOf(l.name(name), cells)
	rows := &store.Rows{Columns: table.Columns, Values: make([]value.Value, 0, len(items)*len(cells))}
	if cells[0].get().Int() == 0 {
		cells, rows.Columns = cells[1:], rows.Columns[1:]
	}
	for _, item = range items {
		for _, c := range cells {
			rows.Values = append(rows.Values, c.get())
		}
	}
	return InsertAll(ctx, tx, table, rows)
}
