// Package ledger keeps Rowdock's own tables, in the target database, so that
// progress commits with the rows. It is written once for all stores.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Prefix starts the name of each of the ledger's tables.
const Prefix = "rowdock_"

// Owns reports whether a table's name is reserved for the ledger.
func Owns(table string) bool { return strings.HasPrefix(strings.ToLower(table), Prefix) }

// formatVersion changes, with a migration, whenever what the tables hold does. Indexes only save time.
const formatVersion = 1

// Ledger is one set of the tables.
type Ledger struct {
	dialect store.Dialect
	schema  string
	spell   *strings.Replacer
	seen    atomic.Pointer[store.Table]
}

func newLedger(d store.Dialect, schema string) *Ledger {
	l := &Ledger{dialect: d, schema: schema}
	var names []string
	for _, table := range tables {
		names = append(names, "{"+strings.TrimPrefix(table.Name.Table, Prefix)+"}", d.Table(l.name(table.Name.Table)))
	}
	l.spell = strings.NewReplacer(names...)
	return l
}

// Anew returns the same ledger under another pointer, for those who take that as a sign to look again.
func (l *Ledger) Anew() *Ledger { return newLedger(l.dialect, l.schema) }

func (l *Ledger) name(table string) store.Name { return store.Name{Schema: l.schema, Table: table} }

// query runs SQL in which each of the ledger's tables stands in braces.
func (l *Ledger) query(ctx context.Context, tx store.Tx, sql string, args ...store.Arg) (store.Answer, error) {
	answer, err := tx.Query(ctx, l.spell.Replace(sql), args...)
	return answer, lostRace(err)
}

// lostRace asks for another try after a refusal: the ledger's constraints refuse only the loser of a race.
func lostRace(err error) error {
	if _, refused := errors.AsType[*store.Refusal](err); refused {
		return store.Transient{Err: errors.New(err.Error())}
	}
	return err
}

func missing(table string, err error) error {
	return cmp.Or(err, fmt.Errorf("%s is gone or has been emptied; restore it", table))
}

func (l *Ledger) insert(ctx context.Context, tx store.Tx, table string, cells []cell) error {
	return l.exec(ctx, tx, "INSERT INTO "+table+" ("+l.list(cells, "")+") VALUES (?"+strings.Repeat(", ?", len(cells)-1)+")", argsOf(cells)...)
}

func (l *Ledger) exec(ctx context.Context, tx store.Tx, sql string, args ...store.Arg) error {
	_, err := l.query(ctx, tx, sql, args...)
	return err
}

// number runs a query for one whole number. NULL and no row are 0.
func (l *Ledger) number(ctx context.Context, tx store.Tx, sql string, args ...store.Arg) (int64, error) {
	answer, err := l.query(ctx, tx, sql, args...)
	if err != nil || len(answer.Rows) == 0 || answer.Rows[0][0] == nil {
		return 0, err
	}
	return strconv.ParseInt(string(answer.Rows[0][0]), 10, 64)
}

// Find returns the ledger in schema, or where the database looks for tables if
// that is empty. It returns nil if there is none.
func Find(ctx context.Context, tx store.Tx, d store.Dialect, schema string) (*Ledger, error) {
	name, found, err := store.Locate(ctx, tx, d, store.Name{Schema: schema, Table: formatTable})
	if !found {
		return nil, uninitialised(err)
	}
	l := newLedger(d, name.Schema)
	version, err := l.number(ctx, tx, "SELECT max(version) FROM {format}")
	if err == nil && version == 0 { // its creation was cut short
		return nil, nil
	} else if version > formatVersion {
		err = fmt.Errorf("the %s tables have format %d, and this Rowdock knows only up to %d; upgrade Rowdock", Prefix, version, formatVersion)
	}
	return l, uninitialised(err)
}

var (
	integer   = value.Type{Kind: value.Int}
	instant   = value.Type{Kind: value.Instant, Scale: 6}
	shortText = value.Type{Kind: value.Text, Length: 255} // can be indexed in any database
)

// Target is how the ledger names a table: without the schema, if that is its own.
func (l *Ledger) Target(table store.Name) string {
	if table.Schema == l.schema {
		table.Schema = ""
	}
	return table.String()
}

// Table is the reverse of Target.
func (l *Ledger) Table(target string) store.Name {
	name := store.ParseName(target)
	name.Schema = cmp.Or(name.Schema, l.schema)
	return name
}

// ClaimTarget makes others who would start, or forget, a load of the table wait for tx.
func (l *Ledger) ClaimTarget(ctx context.Context, tx store.Tx, target string) error {
	answer, err := l.query(ctx, tx, "UPDATE {tables} SET last_load_id = last_load_id WHERE target_table = ?", store.Text(target))
	if err != nil || answer.Affected > 0 {
		return err
	}
	return l.exec(ctx, tx, "INSERT INTO {tables} (target_table, last_load_id) VALUES (?, 0)", store.Text(target))
}

// LastLoadID returns the last load id that a finished load of the table had.
func (l *Ledger) LastLoadID(ctx context.Context, tx store.Tx, target string) (int64, error) {
	return l.number(ctx, tx, "SELECT last_load_id FROM {tables} WHERE target_table = ?", store.Text(target))
}

// idIn spells the condition for some ids, which mostly follow each other.
func idIn(ids []int64) string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if last := len(ids) - 1; last > 0 && ids[last]-ids[0] == int64(last) {
		return fmt.Sprintf("id BETWEEN %d AND %d", ids[0], ids[last])
	}
	return "id IN (" + store.Join(ids, ", ", func(id int64) string { return strconv.FormatInt(id, 10) }) + ")"
}
