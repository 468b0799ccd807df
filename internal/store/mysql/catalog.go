package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/store"
)

func (t *tx) Describe(ctx context.Context, name store.Name) (*store.Table, error) {
	if utf8.RuneCountInString(name.Table) > dialect.MaxName {
		return nil, fmt.Errorf("the table name %q is longer than %d characters; choose another with --table", name.Table, dialect.MaxName)
	}
	name.Schema = cmp.Or(name.Schema, t.database)
	table, err := t.describe(ctx, t.folded(name))
	if lower := strings.ToLower(name.Table); table == nil && err == nil && lower != name.Table && !t.foldsNames {
		table, err = t.describe(ctx, store.Name{Schema: name.Schema, Table: lower})
	}
	return table, err
}

// folded gives the one spelling of a name on a server that ignores its case.
func (c *conn) folded(name store.Name) store.Name {
	if c.foldsNames {
		return store.Name{Schema: strings.ToLower(name.Schema), Table: strings.ToLower(name.Table)}
	}
	return name
}

func (t *tx) describe(ctx context.Context, name store.Name) (*store.Table, error) {
	now, err := t.shape(ctx, name)
	if now.sql == "" {
		return nil, err
	}
	table := &store.Table{Name: name, Version: now.version(), Triggers: now.triggers != "", Rewrites: strings.Contains(now.triggers, "BEFORE")}
	columns, err := t.query(ctx, "SHOW FULL COLUMNS FROM "+dialect.Table(name))
	if err != nil {
		return nil, err
	}
	d := definition{table, t.pageSize, map[string]string{}}
	for _, row := range columns {
		d.collations[string(row[0])] = string(row[2])
	}
	d.read(now.sql)

	if seen, err := t.seesTriggers(ctx, name); err != nil {
		return nil, err
	} else if !seen {
		table.Triggers, table.Rewrites = true, true
	}
	readable, err := t.readable(ctx, name)
	table.Hidden = !readable
	for _, ref := range table.References {
		if ref.Parent = t.folded(ref.Parent); err == nil {
			ref.Visible, err = t.readable(ctx, ref.Parent)
		}
	}
	if err != nil {
		return nil, err
	}
	return table, nil
}

// shape is all that a table's Version stands for.
type shape struct{ sql, triggers string }

var nextID = regexp.MustCompile(` AUTO_INCREMENT=\d+`)

func (s shape) version() string { return nextID.ReplaceAllString(s.sql, "") + s.triggers }

// shape returns nothing for a table that is not there.
func (t *tx) shape(ctx context.Context, name store.Name) (s shape, err error) {
	rows, err := t.query(ctx, "SHOW CREATE TABLE "+dialect.Table(name)+"; SELECT action_timing, event_manipulation FROM information_schema.triggers "+
		"WHERE event_object_schema = "+literal(name.Schema)+" AND event_object_table = "+literal(name.Table)+" ORDER BY 1, 2")
	if is(err, noTable, noDatabase) {
		return s, nil
	} else if err == nil && len(rows[0]) > 2 || is(err, tableDenied) && strings.Contains(err.Error(), "SHOW VIEW") {
		return s, fmt.Errorf("%s is a view, and Rowdock cannot tell whether the tables behind it have transactions; name a table", name.Table)
	} else if err != nil {
		return s, err
	}
	return shape{string(rows[0][1]), store.Join(rows[1:], "", func(row store.Row) string { return fmt.Sprintf("%s", row) })}, nil
}

func (t *tx) readable(ctx context.Context, name store.Name) (bool, error) {
	err := t.do(ctx, "SELECT * FROM "+dialect.Table(name)+" LIMIT 0")
	if _, denied := errors.AsType[store.Denied](err); denied || is(err, noTable) {
		return false, nil
	}
	return err == nil, err
}

// seesTriggers reports whether the catalog would list a table's triggers.
// MariaDB shows them to whoever may write it; MySQL only with the right TRIGGER.
func (t *tx) seesTriggers(ctx context.Context, name store.Name) (seen bool, err error) {
	if t.mariaDB {
		return true, nil
	}
	grants, err := t.query(ctx, "SHOW GRANTS")
	schema := quote(name.Schema)
	scopes := []string{"*.*", schema + ".*", strings.ReplaceAll(schema, "_", `\_`) + ".*", dialect.Table(name)}
	for _, row := range grants {
		rights, rest, _ := strings.Cut(string(row[0]), " ON ")
		if words := tokenize(rights); (words.has("TRIGGER") || words.has("ALL")) &&
			slices.ContainsFunc(scopes, func(scope string) bool { return strings.HasPrefix(rest, scope+" ") }) {
			if seen = words[0] == "GRANT"; !seen { // a partial REVOKE
				break
			}
		}
	}
	return seen, err
}

// verify checks that the tables are still as they were described. The writes
// have locked their definitions, so none can change after this.
func (t *tx) verify(ctx context.Context) error {
	for _, table := range t.used {
		if table.Version == "" {
			continue
		}
		if now, err := t.shape(ctx, table.Name); err != nil {
			return err
		} else if now.version() != table.Version {
			return store.ErrSchemaChanged
		}
	}
	return nil
}

// cascades opens every table on a MariaDB server.
func cascades(ctx context.Context, tx store.Tx, table store.Name) (others []store.Name, err error) {
	answer, err := tx.Query(ctx, "SELECT DISTINCT constraint_schema, table_name FROM information_schema.referential_constraints "+
		"WHERE unique_constraint_schema = ? AND referenced_table_name = ? AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')",
		store.Text(table.Schema), store.Text(table.Table))
	for _, row := range answer.Rows {
		others = append(others, store.Name{Schema: string(row[0]), Table: string(row[1])})
	}
	return others, err
}
