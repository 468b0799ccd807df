package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestWrongUsageWritesNothing(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.write("t.csv", abc)
		for args, culprit := range map[string]string{
			"load":                             "",
			"lode t.csv":                       "lode",
			"load t.csv --no-such-option":      "--no-such-option",
			"load t.csv missing.csv":           "missing.csv",
			"load -":                           "--table",
			"load t.csv --db oracle://x":       "oracle",
			"load t.csv --op merge":            "merge",
			"load t.csv --format yaml":         "yaml",
			"load t.csv --on-error shrug":      "shrug",
			"load t.csv --extra keep":          "keep",
			"load t.csv --create maybe":        "maybe",
			"load t.csv --max-rejects few":     "few",
			"load t.csv --max-rejects -1":      "-1",
			"load t.csv --batch-size -1":       "batch-size",
			"load t.csv --max-record-size big": "big",
			"load t.csv --timezone Mars/Base":  "Mars/Base",
			"load t.csv --key serial":          "serial",
			"loads forget":                     "table",
		} {
			r.run(strings.Fields(args)...).exits(misuse).says(culprit)
			if r.hasTable("t") {
				r.t.Fatalf("rowdock %s created the table", args)
			}
		}
	})
}

func TestJSONSummaries(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(notes)
		r.write("t.csv", stuck)
		r.write("u.jsonl", lines(`{"id":1}`))
		// A clean last file must not hide the first one's rejects.
		result := r.load("t.csv", "u.jsonl").exits(withRejects)
		got := objects[summary](result)
		for i := range got {
			got[i].Table = got[i].Table[strings.LastIndex(got[i].Table, ".")+1:] // a schema may come first
		}
		must(t, differ("summaries", got, []summary{
			{File: "t.csv", Table: "t", Read: 4, counts: counts{Written: 3, Rejected: 1}},
			{File: "u.jsonl", Table: "u", Read: 1, counts: counts{Written: 1}},
		}))
		for _, key := range []string{"file", "table", "read", "written", "rejected", "skipped", "already_loaded"} {
			if objects[map[string]json.RawMessage](result)[1][key] == nil {
				result.fail("want the key %q", key)
			}
		}
	})
}

func TestPlainSummary(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.write("orders.csv", "id\n"+numbered(1, 1200, "#"))
		result := r.run("load", "orders.csv").exits(clean).says("orders.csv", "1,200 read", "1,200 written", r.db.Kind)
		if result.stdout != "" || strings.ContainsAny(result.stderr, "\r\x1b") {
			result.fail("want plain lines on standard error only, since this is no terminal")
		}
	})
}

func TestKeyFlagReplacesTheDocumentTypes(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, code integer UNIQUE, n integer)")
		r.exec("INSERT INTO t VALUES (1, 7, 0)")
		r.write("rowdock.yaml", "documents: {t: {op: update, key: id}}")
		r.loadFile("t.csv", lines("code,n", "7,5"), "--document", "t", "--key", "code").writes(1)
		r.wantRows("SELECT * FROM t", "1|7|5")
	})
}

func TestLayoutFromAPipe(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.write("t.txt", lines("1abc", "2def"))
	r.startLoad("t.txt", "--layout", "/dev/stdin").feed(lines("name,width", "id,1", "code,3")).wait().writes(2)
	r.wantRows("SELECT * FROM t ORDER BY id", "1|abc", "2|def")
}
