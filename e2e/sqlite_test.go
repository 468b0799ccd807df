package e2e

import (
	"path/filepath"
	"testing"
)

func TestSQLiteTables(t *testing.T) {
	t.Parallel()
	trigger := func(action string) string {
		return notes + "CREATE TRIGGER refuse AFTER INSERT ON t WHEN NEW.id = 2 BEGIN SELECT RAISE(" + action + ", 'no'); END"
	}
	secondIsBad := func(name, schema string) example {
		return example{name: name, schema: schema, csv: lines("id,note", "1,a", "2,a", "3,c"), rows: []string{"1|a", "3|c"}, rejects: []int{3}}
	}
	runExamples(t, "sqlite", []example{
		secondIsBad("a trigger that ends the transaction", trigger("ROLLBACK")),
		secondIsBad("a trigger that keeps the statement's rows", trigger("FAIL")),
		secondIsBad("ON CONFLICT ROLLBACK", "CREATE TABLE t (id integer, note text UNIQUE ON CONFLICT ROLLBACK)"),
		secondIsBad("ON CONFLICT FAIL", "CREATE TABLE t (id integer, note text UNIQUE ON CONFLICT FAIL)"),
		secondIsBad("STRICT and WITHOUT ROWID", "CREATE TABLE t (id integer, note text PRIMARY KEY) STRICT, WITHOUT ROWID"),
		{
			name:    "affinity never changes a value",
			schema:  "CREATE TABLE t (id integer, n numeric, x real)",
			csv:     lines("id,n,x", "1,1.5,0.25", "2,18446744073709551615,", "3,71234567890123456.78,", "4,,NaN", "5,abc,"),
			rows:    []string{"1|1.5|0.25"},
			rejects: []int{3, 4, 5, 6},
		},
	})
}

func TestSQLiteIsTheDefault(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.url = ""
	r.loadFile("t.csv", lines("id", "1")).writes(1).says("rowdock.db")
	r.load("t.csv", "--db", "sqlite:"+filepath.Join(r.dir, "rowdock.db")).alreadyLoaded()
}
