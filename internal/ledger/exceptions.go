package ledger

import (
	"context"
	"slices"
	"strconv"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Exceptions is a user's table that shows rejects in the target's own columns, as text.
type Exceptions struct {
	table   *store.Table
	columns []*store.Column // of table: the mirrored ones, then the reason's
	mirrors []*store.Column // of the target
}

var reasonColumns = []string{"reject_reason", "reject_source", "reject_line"}

// OpenExceptions creates the exception table, or adds the columns that it lacks.
func OpenExceptions(ctx context.Context, tx store.Tx, d store.Dialect, name store.Name, target *store.Table) (*Exceptions, error) {
	e := &Exceptions{}
	var names []string
	for _, c := range target.Columns {
		if !c.Generated && !slices.Contains(reasonColumns, c.Name) {
			e.mirrors, names = append(e.mirrors, c), append(names, c.Name)
		}
	}
	names = append(names, reasonColumns...)

	table, err := tx.Describe(ctx, name)
	if err != nil {
		return nil, err
	} else if table != nil && (table.Name == target.Name || table.Column(reasonColumns[0]) == nil) {
		return nil, document.Mistaken(name.Table, "--exception-table: %s is not one, as it has no column %s; name a new table", name, reasonColumns[0])
	}
	var missing []*store.Column
	for _, name := range names {
		if table == nil || table.Column(name) == nil {
			missing = append(missing, &store.Column{Name: name})
		}
	}
	if e.table, err = store.Extend(ctx, tx, d, table, &store.Table{Name: name, Columns: missing}); err != nil {
		return nil, err
	}
	e.columns = e.table.ColumnsNamed(names)
	if i := slices.IndexFunc(e.columns, func(c *store.Column) bool { return c.Type.Kind != value.Text }); i >= 0 {
		return nil, document.Mistaken(name.Table, "--exception-table: %s.%s must be text, to take any value", name, e.columns[i].Name)
	}
	return e, nil
}

// Add writes a row for each of the batch's rejects in [from, to) that parsed, unless e is nil.
func (e *Exceptions) Add(ctx context.Context, tx store.Tx, b *document.Batch, from, to int) error {
	if e == nil {
		return nil
	}
	rows := &store.Rows{Columns: e.columns}
	add := func(text string) { rows.Values = append(rows.Values, value.OfString(Storable(text))) }
	for i := from; i < to; i++ {
		if b.Outcomes[i].Status != document.Rejected || b.In.Records[i].Fault != nil {
			continue
		}
		texts := b.Texts(i)
		for _, c := range e.mirrors {
			if text, given := texts[c]; given {
				add(string(text))
			} else {
				rows.Values = append(rows.Values, value.Null)
			}
		}
		add(b.Outcomes[i].Reason.Message)
		add(b.Source)
		add(strconv.FormatInt(b.In.Records[i].Line, 10))
	}
	if len(rows.Values) == 0 {
		return nil
	}
	return InsertAll(ctx, tx, e.table, rows)
}
