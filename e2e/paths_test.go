package e2e

import "testing"

func TestAPathPrefersItsOwnSpelling(t *testing.T) {
	const schema = "CREATE TABLE t (a integer, b integer)"
	examplesOnEachStore(t, []example{{
		name: "names that differ in punctuation", schema: schema,
		csv: lines("Fee $,Fee %", "10,2"), args: []string{"--map", "a=fee $", "--map", "b=Fee %"},
		rows: []string{"10|2"},
	}, {
		name: "id beside _id", schema: schema,
		jsonl: lines(`{"_id":9,"id":1}`, `{"_id":1,"id":2}`), args: []string{"--map", "a=id", "--set", "b=_id", "--where", "id < 5"},
		rows: []string{"1|9", "2|1"},
	}, {
		name: "a nested value beside a flat one", schema: schema,
		jsonl: lines(`{"b":1,"customer_id":7,"customer":{"id":1}}`, `{"b":2,"customer_id":2}`), args: []string{"--map", "a=customer.id"},
		rows: []string{"1|1", "2|2"},
	}})
}

func TestSQLiteDefaultWithoutQuotes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id integer, tier text DEFAULT basic, open boolean DEFAULT true)")
	r.loadFile("t.jsonl", lines(`{"id":1}`, `{"id":2,"tier":"gold","open":false}`)).writes(2)
	r.wantRows("SELECT id, tier, open + 0 FROM t ORDER BY id", "1|basic|1", "2|gold|0")
}
