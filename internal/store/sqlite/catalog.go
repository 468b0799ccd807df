package sqlite

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// catalog asks about one table, and keeps the first error.
type catalog struct {
	ctx context.Context
	tx  *tx
	err error
}

// ask returns a query's rows, with NULL as the empty string.
func (c *catalog) ask(sql, name string) (rows [][]string) {
	if c.err != nil {
		return nil
	}
	var answer store.Answer
	answer, c.err = c.tx.Query(c.ctx, sql, store.Text(name))
	for _, row := range answer.Rows {
		texts := make([]string, len(row))
		for i, text := range row {
			texts[i] = string(text)
		}
		rows = append(rows, texts)
	}
	return rows
}

// definition is the SQL of a table with its indexes and triggers.
func (c *catalog) definition(table string) string {
	return store.Join(c.ask(`SELECT sql FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE ORDER BY name`, table), ";",
		func(row []string) string { return row[0] })
}

// bareWord finds a word without quotes. Its group is empty for those that have a meaning.
var bareWord = regexp.MustCompile(`(?i)^(?:null|true|false|current_(?:date|time|timestamp)|([\pL_][\pL\pN_$]*))$`)

var rewriting = regexp.MustCompile(`(?i)\bON\s+CONFLICT\b|;CREATE TRIGGER|^CREATE (TRIGGER|VIRTUAL)`)

func (t *tx) Describe(ctx context.Context, name store.Name) (*store.Table, error) {
	if name.Schema != "" && name.Schema != "main" {
		return nil, fmt.Errorf(`SQLite has no schema %s; for a name with a dot in it, write --table '"%s"'`, name.Schema, name)
	}
	c := &catalog{ctx: ctx, tx: t}
	found := c.ask(`SELECT name, type, strict FROM pragma_table_list(?) WHERE schema = 'main'`, name.Table)
	if len(found) == 0 {
		return nil, c.err
	}
	view := found[0][1] == "view"
	table := &store.Table{Name: store.Name{Table: found[0][0]}, Hidden: view, InsertOnly: view}
	table.Version = c.definition(table.Name.Table)
	table.Triggers = view || rewriting.MatchString(table.Version)
	table.Rewrites = table.Triggers
	table.Defers = c.ask(`SELECT 1 FROM sqlite_schema WHERE sql LIKE ? LIMIT 1`, "%DEFERRED%") != nil // the catalog does not say which keys are

	c.columns(table, found[0][2] == "1")
	c.keys(table)
	c.references(table)
	return table, c.err
}

func (c *catalog) columns(table *store.Table, strict bool) {
	for _, row := range c.ask(`SELECT name, type, "notnull", dflt_value, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1`, table.Name.Table) {
		column := &store.Column{
			Name: row[0], FullType: row[1], Type: declaredType(row[1], strict),
			NotNull: row[2] == "1", Default: row[3], Generated: row[4] != "0",
		}
		if strings.HasPrefix(column.Default, `"`) { // in a default, this is a string
			column.Default = "'" + strings.NewReplacer(`""`, `"`, "'", "''").Replace(column.Default[1:len(column.Default)-1]) + "'"
		} else if word := bareWord.FindStringSubmatch(column.Default); word != nil && word[1] != "" { // and so is this
			column.Default = "'" + word[1] + "'"
		}
		if _, collation, _, _, _, err := c.tx.db.TableColumnMetadata("main", table.Name.Table, column.Name); err == nil { // views have none
			column.Collation = collation
		}
		column.Inexact = !strings.EqualFold(column.Collation, "BINARY") || column.Type.Kind == value.Any
		table.Columns = append(table.Columns, column)
	}
}

func (c *catalog) keys(table *store.Table) {
	for _, index := range c.ask(`SELECT name, origin, partial, "unique" FROM pragma_index_list(?)`, table.Name.Table) {
		if table.Indexes = append(table.Indexes, store.Index{Name: index[0]}); index[3] == "0" {
			continue
		}
		key := &store.Key{Names: index[:1], Primary: index[1] == "pk", Irregular: index[2] == "1"}
		for _, part := range c.ask(`SELECT name, coll FROM pragma_index_xinfo(?) WHERE key`, index[0]) {
			column := table.Column(part[0])
			key.Irregular = key.Irregular || column == nil || !strings.EqualFold(part[1], column.Collation)
			key.Columns = append(key.Columns, column)
		}
		if key.Irregular && !key.Primary { // the catalog does not say which columns matter
			key.Columns = table.Columns
		}
		table.Keys = append(table.Keys, key)
	}
	// A primary key without an index is the rowid, which numbers NULLs too.
	if primary := c.primaryKey(table.Name.Table); table.PrimaryKey() == nil && len(primary) == 1 {
		column := table.Column(primary[0])
		column.Serial, column.NotNull, column.Default = true, false, ""
		table.Keys = slices.Insert(table.Keys, 0, &store.Key{Names: primary, Columns: []*store.Column{column}, Primary: true})
	}
}

func (c *catalog) primaryKey(table string) (names []string) {
	for _, row := range c.ask(`SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk`, table) {
		names = append(names, row[0])
	}
	return names
}

func (c *catalog) references(table *store.Table) {
	// Names are as the catalog has them, not as the constraint spelled them.
	for _, row := range c.ask(`SELECT k.seq, p.name, k."from",
			(SELECT name FROM pragma_table_info(p.name) WHERE iif(k."to" IS NULL, pk = k.seq + 1, name = k."to" COLLATE NOCASE))
		FROM pragma_foreign_key_list(?) k, sqlite_schema p WHERE p.type = 'table' AND p.name = k."table" COLLATE NOCASE
		ORDER BY k.id, k.seq`, table.Name.Table) {
		if row[0] == "0" {
			table.References = append(table.References, &store.Reference{Parent: store.Name{Table: row[1]}})
		}
		ref := table.References[len(table.References)-1]
		ref.Columns, ref.ParentColumns = append(ref.Columns, table.Column(row[2])), append(ref.ParentColumns, row[3])
	}
	for _, row := range c.ask(`SELECT DISTINCT s.name FROM sqlite_schema s, pragma_foreign_key_list(s.name) k
		WHERE s.type = 'table' AND k."table" = ? COLLATE NOCASE AND k.on_delete NOT IN ('NO ACTION', 'RESTRICT')`, table.Name.Table) {
		table.Cascades = append(table.Cascades, store.Name{Table: row[0]})
	}
}

// verify checks that the tables are still as they were described.
func (t *tx) verify(ctx context.Context) error {
	c := &catalog{ctx: ctx, tx: t}
	for _, table := range t.used {
		if table.Version != "" && c.definition(table.Name.Table) != table.Version && c.err == nil {
			return store.ErrSchemaChanged
		}
	}
	return c.err
}
