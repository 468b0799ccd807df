package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// null stands for NULL among a column's values.
const null = "NULL"

// A column is part of a random table, with the values that records may have for it.
type column struct {
	name, sqlType string
	constraints   string
	fallback      string   // its default, as SQL
	good, bad     []string // the good ones can still clash with other rows
}

// A record maps names to values. An absent field has no entry.
type record map[string]string

// A scenario is a random table t, and a file of random records for it.
type scenario struct {
	columns []column // the first is n, the record's number; the second is id
	trigger string   // BEFORE, AFTER or none
	fill    string   // SQL for the rows that the table starts with
	jsonl   bool
	records []record
}

func pick[V any](t *rapid.T, label string, choices ...V) V {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func sequence(n int, pattern string) []string { return strings.Fields(numbered(1, n, pattern)) }

// drawTable draws a table for about the given number of different keys.
func drawTable(t *rapid.T, keys int, keyConstraint string) scenario {
	ids := sequence(keys, "#")
	optional := []column{
		{"qty", "bigint", pick(t, "qty", "", "NOT NULL", "CHECK (qty >= 0)", "NOT NULL CHECK (qty >= 0)"),
			pick(t, "qty default", null, "7"), []string{"0", "1", "9007199254740995"}, []string{"-1", "many", "1000000.5", null}},
		{"code", "varchar(4)", pick(t, "code", "", "UNIQUE"), null, append(sequence(min(keys, 999), "é#"), null), []string{"too long"}},
		{"parent", "bigint", "REFERENCES parents" + pick(t, "parent", "", " DEFERRABLE INITIALLY DEFERRED"),
			null, []string{"1", "2", "3", null}, []string{"9"}},
		{"price", "numeric(6,2)", "", null, []string{"1.5", "-20.25", null}, []string{"free"}},
		{"day", "date", "", null, []string{"2024-02-29", "1999-12-31", null}, []string{"2025-02-30"}},
	}
	if keyConstraint != "" {
		optional = append(optional, column{"boss", "bigint", "REFERENCES t (id)", null, []string{null, null, "1", "2"}, ids})
	}
	s := scenario{
		columns: []column{
			{name: "n", sqlType: "bigint", fallback: null},
			{"id", "bigint", keyConstraint, null, ids, []string{"x", null}},
			{"note", "text", "", "'none'", []string{"a", "", null, `b, "c"`, "two\nlines", `\N`}, []string{"poison"}},
		},
		trigger: pick(t, "trigger", "", "", "BEFORE", "AFTER"),
		jsonl:   rapid.Bool().Draw(t, "jsonl"),
	}
	for _, c := range optional {
		if rapid.Bool().Draw(t, "has "+c.name) {
			s.columns = append(s.columns, c)
		}
	}
	return s
}

// drawRecord draws a record in which about one value in oddity is bad, and as many are absent.
func (s scenario) drawRecord(t *rapid.T, oddity int) record {
	r := record{}
	for _, c := range s.columns[1:] {
		// Rapid favours small numbers, and shrinks towards them; so they mean a good value.
		switch rapid.Uint16().Draw(t, "luck") % uint16(oddity) {
		case uint16(oddity - 1):
			r[c.name] = pick(t, c.name, c.bad...)
		case uint16(oddity - 2):
			if s.jsonl {
				continue
			}
			fallthrough
		default:
			r[c.name] = pick(t, c.name, c.good...)
		}
	}
	return r
}

// drawRecords fills the file with up to size records.
func (s *scenario) drawRecords(t *rapid.T, size int, draw func(*rapid.T) record) {
	s.records = rapid.SliceOfN(rapid.Custom(draw), (size+1)/2, size).Draw(t, "records")
	for i, r := range s.records {
		r["n"] = fmt.Sprint(i + 1)
	}
}

// schema returns the DDL. With guards, a store that would take any value enforces the declared types.
func (s scenario) schema(d dialect, guards map[string]string) string {
	var columns, checks []string
	for _, c := range s.columns {
		columns = append(columns, fmt.Sprintf("%s %s DEFAULT %s %s", c.name, c.sqlType, c.fallback, c.constraints))
		if guard, ok := guards[c.sqlType]; ok {
			checks = append(checks, "CHECK ("+fmt.Sprintf(guard, c.name)+")")
		}
	}
	ddl := parents + "CREATE TABLE t (" + strings.Join(append(columns, checks...), ", ") + ");" + s.fill
	if s.trigger != "" {
		ddl += d.refusePoison(s.trigger)
	}
	return ddl
}

func csvRecord(names []string, r record) string {
	fields := make([]string, len(names))
	for i, name := range names {
		switch v := r[name]; {
		case v == null:
		case v == "" || strings.ContainsAny(v, ",\"\n"):
			fields[i] = quoteCSV(v)
		default:
			fields[i] = v
		}
	}
	return strings.Join(fields, ",")
}

func jsonRecord(names []string, r record) string {
	var members []string
	for _, name := range names {
		v, present := r[name]
		switch {
		case !present:
			continue
		case v == null:
			v = "null"
		case !json.Valid([]byte(v)): // all but numbers
			v = fmt.Sprintf("%q", v)
		}
		members = append(members, fmt.Sprintf("%q:%s", name, v))
	}
	return "{" + strings.Join(members, ",") + "}"
}
