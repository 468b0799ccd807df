package mysql

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// definition reads the answer of SHOW CREATE TABLE. Unlike information_schema,
// that shows every constraint to a role with few rights, and temporary tables too.
type definition struct {
	*store.Table
	pageSize   int
	collations map[string]string // by column
}

func (d definition) read(sql string) {
	all := tokenize(sql)
	if !all.has("ENGINE=InnoDB") {
		engine := "another engine than InnoDB"
		if i := slices.IndexFunc(all, func(token string) bool { return strings.HasPrefix(token, "ENGINE=") }); i >= 0 {
			engine = "the engine " + strings.TrimPrefix(all[i], "ENGINE=")
		}
		d.Unfit = fmt.Sprintf("%s has %s, whose rows cannot commit or roll back together with the ledger; change that with: ALTER TABLE %s ENGINE = InnoDB;",
			d.Name.Table, engine, dialect.Table(d.Name))
	}
	parts := items(all.group())
	for _, part := range parts {
		if part[0][0] == '`' {
			d.Columns = append(d.Columns, d.column(part))
		}
	}
	for _, part := range parts {
		switch name := part.at(1); {
		case part[0][0] == '`' && part.has("CHECK"): // MariaDB names it after its table and column
			d.check(d.Name.Table+"."+unquote(part[0]), part.after("CHECK"))
		case part[0] == "PRIMARY":
			d.key("PRIMARY", part)
		case part[0] == "UNIQUE":
			d.key(unquote(part[2]), part)
		case part[0] == "KEY":
			d.index(unquote(name), part)
		case part[0] == "CONSTRAINT" && part[2] == "CHECK":
			d.check(unquote(name), part[3:])
		case part[0] == "CONSTRAINT" && part[2] == "FOREIGN":
			d.reference(unquote(name), part)
		}
	}
	if !surprising.MatchString(sql) && d.rowsFit() {
		for _, c := range d.Columns {
			if d.foreseen(c, parts) {
				c.Foreseen = math.MaxInt32
			}
		}
	}
}

func (d definition) column(part tokens) *store.Column {
	c := &store.Column{
		Name: unquote(part[0]), BaseType: part[1], FullType: part[1], Serial: part.has("AUTO_INCREMENT"), Generated: part.has("GENERATED"),
		NotNull: part.after("NOT").at(0) == "NULL",
	}
	var args []string
	for _, arg := range items(part.at(2)) {
		args, c.FullType = append(args, unquote(arg[0])), c.BaseType+part[2]
	}
	if part.has("unsigned") {
		c.FullType += " unsigned"
	}
	c.Collation = d.collations[c.Name]
	c.Type = valueType(c.BaseType, args, part.has("unsigned"), c.Collation)
	// The first is what MariaDB makes of the type json.
	if c.BaseType == "longtext" && (part.after("CHECK").at(0) == "(json_valid("+part[0]+"))" || part.after("COMMENT").at(0) == jsonMark) {
		c.Type = value.Type{Kind: value.JSON}
	}
	exact := c.BaseType != "char" && (strings.HasSuffix(c.Collation, "_nopad_bin") || c.Collation == "utf8mb4_0900_bin")
	c.Inexact = c.Collation != "" && c.Type.Kind != value.Enum && !exact || c.BaseType == "set" || c.Type.Kind == value.Other || c.Type.Parsed

	switch rest := part.after("DEFAULT"); {
	case rest == nil || rest[0] == "NULL":
	case rest[0] == "CURRENT_TIMESTAMP" || rest[0][0] == '(': // DEFAULT() does not work these out in MySQL
		if c.Default = rest[0]; strings.HasPrefix(rest.at(1), "(") {
			c.Default += rest[1]
		}
	default:
		c.Default = "DEFAULT(t." + part[0] + ")"
	}
	return c
}

// mentioned returns the columns that some SQL names.
func (d definition) mentioned(sql string) (columns []*store.Column) {
	for _, name := range names(sql) {
		i := slices.IndexFunc(d.Columns, func(c *store.Column) bool { return strings.EqualFold(c.Name, name) })
		if i >= 0 && !slices.Contains(columns, d.Columns[i]) {
			columns = append(columns, d.Columns[i])
		}
	}
	return columns
}

func (d definition) key(name string, part tokens) {
	// A prefix or an expression makes it irregular, and so does a hash, which no query can search.
	irregular := !d.index(name, part) && part.has("HASH") ||
		slices.ContainsFunc(items(part.group()), func(item tokens) bool { return item.group() != "" || item.has("OVERLAPS") })
	d.Keys = append(d.Keys, &store.Key{Names: []string{name}, Columns: d.mentioned(part.group()), Primary: name == "PRIMARY", Irregular: irregular})
}

// index notes an index if a query can search it, and reports whether it did.
func (d definition) index(name string, part tokens) bool {
	options := strings.Join(part.after(part.group()), " ")
	if part.group()[1] != '`' || part.has("HASH") || part.has("IGNORED") || strings.Contains(options, " INVISIBLE */") {
		return false
	}
	d.Indexes = append(d.Indexes, store.Index{Name: name, Columns: d.mentioned(part.group())})
	return true
}

func (d definition) check(name string, rest tokens) {
	if !strings.Contains(rest.at(1), "NOT ENFORCED") {
		d.Checks = append(d.Checks, &store.Check{Name: name, Columns: d.mentioned(rest[0]), SQL: rest[0]})
	}
}

func (d definition) reference(name string, part tokens) {
	target := part.after("REFERENCES")
	parent := store.Name{Schema: d.Name.Schema, Table: unquote(target[0])}
	if target[1] == "." {
		parent = store.Name{Schema: parent.Table, Table: unquote(target[2])}
	}
	d.References = append(d.References, &store.Reference{Name: name, Columns: d.mentioned(part.group()), Parent: parent, ParentColumns: names(target.group())})
}
