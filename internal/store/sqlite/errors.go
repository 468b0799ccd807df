package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// classify says what to do about an error of a statement on table, which may be nil.
func (c *conn) classify(err error, table *store.Table) error {
	if err == nil {
		return nil
	}
	// SQLite's messages are not translated. The library puts the code's own words before them.
	words := strings.TrimPrefix(err.Error(), "sqlite3: ")
	if _, rest, found := strings.Cut(words, ": "); found {
		words = rest
	}
	_, subject, _ := strings.Cut(words, "constraint failed: ")

	var refusal store.Refusal
	switch {
	case errors.Is(err, sqlite3.BUSY), errors.Is(err, sqlite3.LOCKED), errors.Is(err, sqlite3.FULL),
		errors.Is(err, sqlite3.PROTOCOL), errors.Is(err, sqlite3.IOERR): // a COMMIT can fail so after it has taken effect
		return store.Transient{Err: err}
	case errors.Is(err, sqlite3.CONSTRAINT_TRIGGER) && !strings.HasPrefix(words, "FOREIGN KEY"):
		refusal = store.TriggerRefusal(words)
	case errors.Is(err, sqlite3.CONSTRAINT_NOTNULL):
		refusal = store.NullRefusal(columnsIn(subject, table)[0].Name)
	case errors.Is(err, sqlite3.CONSTRAINT_UNIQUE), errors.Is(err, sqlite3.CONSTRAINT_PRIMARYKEY), errors.Is(err, sqlite3.CONSTRAINT_ROWID):
		refusal = (&store.Key{Columns: columnsIn(subject, table)}).Refusal()
	case errors.Is(err, sqlite3.CONSTRAINT_CHECK):
		refusal = (&store.Check{Name: subject}).Refusal()
	case errors.Is(err, sqlite3.CONSTRAINT_FOREIGNKEY), errors.Is(err, sqlite3.CONSTRAINT_TRIGGER):
		refusal = foreignKeyRefusal(table)
	case errors.Is(err, sqlite3.CONSTRAINT), errors.Is(err, sqlite3.MISMATCH), errors.Is(err, sqlite3.TOOBIG),
		strings.HasPrefix(words, "malformed JSON"), strings.HasPrefix(words, "integer overflow"):
		refusal = store.Refused("type", "", "", words)
	case strings.Contains(words, errSum.Error()):
		refusal = store.Refused("range", "", "", words)
	case table != nil && (strings.Contains(words, "no column named") || strings.HasPrefix(words, "no such column")):
		return fmt.Errorf("%w: %w", store.ErrSchemaChanged, err)
	default:
		return err
	}
	refusal.EndsTransaction = c.db.GetAutocommit()
	return &refusal
}

// columnsIn reads a list such as "orders.a, orders.b". What is not a column of table keeps its words.
func columnsIn(list string, table *store.Table) (columns []*store.Column) {
	for name := range strings.SplitSeq(list, ", ") {
		column := &store.Column{Name: name}
		if table != nil {
			if own := table.Column(strings.TrimPrefix(name, table.Name.Table+".")); own != nil {
				column = own
			}
		}
		columns = append(columns, column)
	}
	return columns
}

// foreignKeyRefusal shows every value that may be at fault, since SQLite does not say which key failed.
func foreignKeyRefusal(table *store.Table) store.Refusal {
	refusal := store.Refusal{Fault: record.Fault{Code: record.ForeignKey, Cause: "a foreign key failed"}, Row: store.NoRow}
	if table != nil {
		for _, ref := range table.References {
			refusal.Columns = append(refusal.Columns, ref.Columns...)
		}
		refusal.Column = store.Names(refusal.Columns)
	}
	return refusal
}
