package ledger

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
)

const (
	formatTable  = Prefix + "format"
	targetsTable = Prefix + "tables"
	loadsTable   = Prefix + "loads"
	rejectsTable = Prefix + "rejects"

	seenTable      = Prefix + "seen"
	positionsTable = Prefix + "positions"
	modesTable     = Prefix + "modes"
	feedsTable     = Prefix + "feeds"
	changesTable   = Prefix + "changes"
)

// tables is the one list of the ledger's tables. Their names in queries, their
// DDL and their grants all come from it.
var tables = []*store.Table{
	keyed(formatTable, 0, &store.Column{Name: "version", Type: integer, NotNull: true}),
	keyed(targetsTable, 1,
		&store.Column{Name: "target_table", Type: shortText, NotNull: true}, &store.Column{Name: "last_load_id", Type: integer, NotNull: true}),
	indexed(tableOf(store.Name{Table: loadsTable}, new(Load).cells()), "target_table name", "target_table first_digest", "target_table id"),
	indexed(tableOf(store.Name{Table: rejectsTable}, new(Reject).cells()), "load_id id"),
	indexed(seenDefinition(""), "expires_at"),
	unique(tableOf(store.Name{Table: positionsTable}, new(Bookmark).cells()), "source part"),
	unique(tableOf(store.Name{Table: modesTable}, new(ModeChange).cells()), "source"),
	unique(tableOf(store.Name{Table: feedsTable}, new(Feed).cells()), "target_table"),
	indexed(tableOf(store.Name{Table: changesTable}, new(Changes).cells()), "feed_id writer last_number", "expires_at"),
}

// keyed describes a table whose first few columns are its primary key.
func keyed(name string, few int, columns ...*store.Column) *store.Table {
	table := &store.Table{Name: store.Name{Table: name}, Columns: columns}
	if few > 0 {
		table.Keys = []*store.Key{{Columns: columns[:few], Primary: true}}
	}
	return table
}

// indexed gives a table an index for each list of column names.
func indexed(table *store.Table, lists ...string) *store.Table {
	for _, list := range lists {
		names := strings.Fields(list)
		table.Indexes = append(table.Indexes, store.Index{Name: table.Name.Table + "_" + strings.Join(names, "_"), Columns: table.ColumnsNamed(names)})
	}
	return table
}

// unique gives a table without indexes a unique one.
func unique(table *store.Table, list string) *store.Table {
	indexed(table, list).Indexes[0].Unique = true
	return table
}

// Tables names the tables of a ledger in schema.
func Tables(schema string) (names []store.Name) {
	for _, table := range tables {
		names = append(names, store.Name{Schema: schema, Table: table.Name.Table})
	}
	return names
}

// Definition returns the statements that create a ledger in schema, or what it
// lacks. The version comes last: where DDL commits, it shows that nothing is missing.
func Definition(d store.Dialect, schema string) (statements []string) {
	for _, table := range tables {
		placed := *table
		placed.Name.Schema = schema
		statements = slices.Concat(statements, d.Definition(&placed))
	}
	return append(statements, "INSERT INTO "+d.Table(store.Name{Schema: schema, Table: formatTable})+" (version) VALUES ("+strconv.Itoa(formatVersion)+")")
}

// Ensure finds the ledger or creates it. Where DDL commits, the latter commits what tx has done so far.
func Ensure(ctx context.Context, tx store.Tx, d store.Dialect, schema string) (*Ledger, error) {
	l, err := Find(ctx, tx, d, schema)
	if l != nil || err != nil {
		return l, err
	}
	l = newLedger(d, schema)
	for _, sql := range Definition(d, schema) {
		if err := l.exec(ctx, tx, sql); err != nil {
			return nil, err
		}
	}
	return Find(ctx, tx, d, schema)
}
