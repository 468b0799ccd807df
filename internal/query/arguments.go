package query

import (
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// compare adds the condition that a column compares so with a reader's values.
func (r *Reader) compare(q *store.Select, c *store.Column, comparison string, values []string) error {
	var args []store.Arg
	for _, text := range values {
		arg, err := r.argument(c, text)
		if args = append(args, arg); err != nil {
			return err
		} else if c.Type.Kind == value.Any && comparison == "IN" { // which may hold the digits as text
			args = append(args, store.Text(text))
		}
	}
	q.Add(" AND "+r.Dialect.Quote(c.Name)+" "+comparison+" (", args...)
	q.Add(")")
	return nil
}

// argument reads a reader's text as a value to compare a column with. It is not
// rounded or limited as a stored one would be, or 1.004 would find 1.00.
func (r *Reader) argument(c *store.Column, text string) (store.Arg, error) {
	t := c.Type
	t.Length, t.MaxBytes, t.Precision, t.Scale = 0, 0, 0, 6
	zone, err := time.LoadLocation(r.Plan.Timezone)
	if err != nil {
		return store.Arg{}, err
	}
	form := value.Quoted
	if t.Kind == value.Any && isNumber(text) {
		form = value.Number
	}
	v, fault := value.NewParser(t, value.Reading{Zone: zone}).Parse(&value.Scratch{}, []byte(text), form)
	if fault != nil {
		return store.Arg{}, mistake("%s: %s %s", c.Name, record.Quote([]byte(text)), fault.Phrase)
	} else if !v.Present() {
		return store.Arg{}, mistake("%s: give a value, or ask for NULL with %[1]s.null=true", c.Name)
	}
	return store.Arg{Kind: t.Kind, Value: v}, nil
}

// stored makes an argument of a value as the database spelled it.
func (r *Reader) stored(c *store.Column, text []byte) store.Arg {
	if place := slices.Index(c.Type.Labels, string(text)); place >= 0 && c.BaseType == "enum" {
		return store.Int(int64(place) + 1) // MySQL sorts labels by their places, but compares them with text as text
	}
	if kind := c.Type.Kind; c.Type.Numeric() || kind == value.Bytes || kind == value.Bool {
		if arg, err := r.argument(c, string(text)); err == nil {
			return arg
		}
	}
	return store.Text(string(text))
}
