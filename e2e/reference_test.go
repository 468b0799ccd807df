package e2e

import (
	"maps"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/testdb"
)

// An applier applies one record to the table t with plain SQL, and commits it.
type applier func(db *testdb.DB, s scenario, r record) outcome

func literal(v string) string {
	if v == null {
		return v
	}
	return "'" + v + "'"
}

func insertAlone(db *testdb.DB, s scenario, r record) outcome {
	var names, values []string
	for _, c := range s.columns {
		if v, ok := r[c.name]; ok {
			names, values = append(names, c.name), append(values, literal(v))
		}
	}
	return attempt(db, "INSERT INTO t ("+strings.Join(names, ", ")+") VALUES ("+strings.Join(values, ", ")+")")
}

func attempt(db *testdb.DB, statement string) outcome {
	if _, err := db.SQL.Exec(statement); err != nil {
		return rejected
	}
	return written
}

// trial works out what the scenario's file must do, by applying its records one at a time to a twin table.
func (s scenario) trial(t testdb.T, kind string, apply applier) trial {
	twin := newRig(t, kind)
	twin.db.SQL.SetMaxIdleConns(1)
	twin.exec(s.schema(twin.dialect, twin.dialect.guards))

	fields := record{}
	for _, r := range s.records {
		maps.Copy(fields, r)
	}
	names := slices.Sorted(maps.Keys(fields))
	file := draft{name: "t.jsonl"}
	encode := jsonRecord
	if !s.jsonl {
		file.name, encode = "t.csv", csvRecord
		file.addLine(strings.Join(names, ","))
	}
	for _, r := range s.records {
		file.addRecord(encode(names, r), apply(twin.db, s, r))
	}

	const query = "SELECT * FROM t ORDER BY n"
	return file.trial(s.schema(twin.dialect, nil), query, twin.rows(query))
}
