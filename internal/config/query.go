package config

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Query is a named, read-only query.
type Query struct {
	Name   string
	Parts  []string // the SQL before, between and after the parameters
	Params []string // in the order in which they stand, perhaps several times
}

// sqlToken finds parameters, and whatever may hold a colon that starts none.
var sqlToken = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|` + "`[^`]*`" + `|--[^\n]*|/\*.*?\*/|\$\$.*?\$\$|\w:|:[A-Za-z_]\w*`)

// queryOptions are the settings of a named query.
var queryOptions = []Option[Query]{{Name: "sql", Arg: "SQL", Help: "one SELECT, with :name for each parameter", Set: func(q *Query, sql string) error {
	from := 0
	q.Parts, q.Params = nil, nil
	for _, at := range sqlToken.FindAllStringIndex(strings.ReplaceAll(sql, "::", "  "), -1) {
		if sql[at[0]] == ':' {
			q.Parts, q.Params, from = append(q.Parts, sql[from:at[0]]), append(q.Params, sql[at[0]+1:at[1]]), at[1]
		}
	}
	q.Parts = append(q.Parts, sql[from:])
	return nil
}}}

func (f *File) readQuery(name, node *yaml.Node) error {
	q := &Query{Name: name.Value}
	if err := f.read(node, keysOf(f, queryOptions, q, nil)); err != nil {
		return err
	} else if q.Parts == nil {
		return f.mistake(name, "the query %s needs its sql", q.Name)
	} else if f.Documents[q.Name] != nil {
		return f.mistake(name, "%s is a document type too, so leave to read one would be leave to read both; rename the query", q.Name)
	}
	f.Queries[q.Name] = q
	return nil
}
