package e2e

import "testing"

func TestFieldsMatchColumns(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name:   "by name, whatever the order, case and punctuation",
		schema: `CREATE TABLE t (order_id integer, "Unit Price" integer, "select" text)`,
		csv:    lines("SELECT,unit_price,Order-ID", "a,2,1"),
		rows:   []string{"1|2|a"},
	}, {
		name: "a record with an extra field is a reject", schema: notes,
		jsonl:   lines(`{"id":1}`, `{"id":2,"unit":"kg"}`, `{"note":"c","id":3}`),
		rows:    []string{"1|NULL", "3|c"},
		rejects: []int{2},
	}, {
		name: "--extra ignore in CSV", schema: notes,
		csv: lines("id,unit,note", "1,kg,a"), args: []string{"--extra", "ignore"},
		rows: []string{"1|a"},
	}, {
		name: "--extra ignore in JSON", schema: notes,
		jsonl: lines(`{"id":1,"unit":{"name":"kg"},"note":"a"}`), args: []string{"--extra", "ignore"},
		rows: []string{"1|a"},
	}, {
		name: "--extra add in JSON", schema: notes,
		jsonl: lines(`{"id":1}`, `{"id":2}`, `{"id":3,"unit":"kg"}`), args: []string{"--extra", "add"},
		query: "SELECT id, unit FROM t ORDER BY id",
		rows:  []string{"1|NULL", "2|NULL", "3|kg"},
	}})
}

func TestHeaderWithAnExtraField(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.loadFile("a.csv", lines("low,high", "1,9")).writes(1)
		second := lines("high,low,unit", "8,2,kg")
		r.loadFile("b.csv", second).exits(misuse).says("b.csv", "unit", "--extra add", "--extra ignore")
		r.wantRows("SELECT * FROM t", "1|9")
		r.wantRejects()

		r.loadFile("b.csv", second, "--extra", "add").writes(1)
		r.wantColumns("t", "low", "high", "unit")
		r.wantRows("SELECT * FROM t ORDER BY low", "1|9|NULL", "2|8|kg")
	})
}
