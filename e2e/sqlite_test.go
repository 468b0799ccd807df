package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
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

// Texts are bound from 64 KiB that every statement shares; those that do not fit there, and blobs, in another way.
func TestSQLiteTextsOfEverySizeBesideBlobs(t *testing.T) {
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (n integer, a text, b blob, c text)")
	var file strings.Builder
	file.WriteString("n,a,b,c\n")
	for i := range 600 {
		n := []int{1, 700, 32 << 10, 32<<10 + 1, 70_000}[i%5*(i%31/30)] + i%7
		fmt.Fprintf(&file, "%d,%s,%s,%s\n", n, strings.Repeat("a", n), strings.Repeat("b", n), strings.Repeat("c", n))
	}
	r.loadFile("t.csv", file.String()).writes(600)
	r.wantRows("SELECT count(*) FROM t WHERE a = printf('%.*c', n, 'a') AND b = CAST(printf('%.*c', n, 'b') AS blob) AND c = printf('%.*c', n, 'c')", "600")
}
