package ledger

import (
	"context"
	"errors"
	"fmt"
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
	indexed(tableOf(store.Name{Table: loadsTable}, new(Load).cells()), "target_table id", "target_table status load_id",
		"target_table name run_key status id", "target_table first_digest run_key status", "target_table last_digest run_key"),
	indexed(tableOf(store.Name{Table: rejectsTable}, new(Reject).cells()), "load_id id", "load_id cause_digest id closed_at line"),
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
func Definition(ctx context.Context, tx store.Tx, d store.Dialect, schema string) (statements []string, err error) {
	// Creating a schema takes a right even if it is there already.
	if exists, err := hasSchema(ctx, tx, d, schema); err != nil {
		return nil, err
	} else if !exists {
		statements = append(statements, "CREATE SCHEMA IF NOT EXISTS "+d.Quote(schema))
	}
	for _, table := range tables {
		placed := *table
		placed.Name.Schema = schema
		statements = append(statements, d.Definition(&placed)...)
	}
	format := d.Table(store.Name{Schema: schema, Table: formatTable})
	return append(statements, "INSERT INTO "+format+" (version) VALUES ("+strconv.Itoa(formatVersion)+")"), nil
}

func hasSchema(ctx context.Context, tx store.Tx, d store.Dialect, schema string) (bool, error) {
	if schema == "" || d.Roles == nil {
		return true, nil
	}
	answer, err := tx.Query(ctx, d.Roles.HasSchema, store.Text(schema))
	return len(answer.Rows) > 0, err
}

// Ensure finds the ledger or creates it. Where DDL commits, the latter commits what tx has done so far.
func Ensure(ctx context.Context, tx store.Tx, d store.Dialect, schema string) (*Ledger, error) {
	l, err := Find(ctx, tx, d, schema)
	if l != nil || err != nil {
		return l, err
	}
	if d.Rehearsing { // a schema cannot be temporary
		schema = ""
	}
	statements, err := Definition(ctx, tx, d, schema)
	if !d.DDLCommits && err == nil {
		statements = []string{strings.Join(statements, ";\n")}
	}
	for _, sql := range statements {
		if _, err := tx.Query(ctx, sql); err != nil {
			return nil, uninitialised(lostRace(err))
		}
	}
	if err != nil {
		return nil, err
	}
	return Find(ctx, tx, d, schema)
}

// uninitialised names the better remedy for a right that the role lacks on the ledger as a whole.
func uninitialised(err error) error {
	if _, denied := errors.AsType[store.Denied](err); denied {
		return fmt.Errorf("%w\nOr, for all of Rowdock's own tables and no more rights than it needs, with the SQL from: rowdock init --print", err)
	}
	return err
}
