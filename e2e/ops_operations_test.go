package e2e

import "testing"

// stock has the rows (1, a, 10, gold) and (2, b, 20, gold).
const stock = `CREATE TABLE t (id bigint PRIMARY KEY, code text UNIQUE, qty integer NOT NULL CHECK (qty >= 0), tier text DEFAULT 'basic');
	INSERT INTO t VALUES (1, 'a', 10, 'gold'), (2, 'b', 20, 'gold');`

const one, two = "1|a|10|gold", "2|b|20|gold"

func op(name string, more ...string) []string { return append([]string{"--op", name}, more...) }

func TestOperationsOnExistingAndMissingKeys(t *testing.T) {
	file := lines("id,qty", "2,21", "3,30")
	const three = "3|NULL|30|basic"
	examplesOnEachStore(t, []example{
		{name: "insert", schema: stock, csv: file, args: op("insert"), rows: []string{one, two, three}, written: 1, rejects: []int{2}},
		{name: "insert-new", schema: stock, csv: file, args: op("insert-new"), rows: []string{one, two, three}, written: 1, skipped: 1},
		{name: "upsert", schema: stock, csv: file, args: op("upsert"), rows: []string{one, "2|b|21|gold", three}, written: 2},
		{name: "update", schema: stock, csv: file, args: op("update"), rows: []string{one, "2|b|21|gold"}, written: 1, rejects: []int{3}},
		{name: "delete", schema: stock, csv: file, args: op("delete"), rows: []string{one}, written: 1, rejects: []int{3}},
		{name: "replace", schema: stock, csv: file, args: op("replace"), rows: []string{one, "2|NULL|21|basic", three}, written: 2},
	})
}

func TestOrderOfOperations(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name:   "put, delete, put leaves the second put",
		schema: "CREATE TABLE t (id bigint PRIMARY KEY, note text)",
		csv:    lines("op,id,note", "upsert,1,a", "delete,1,", "upsert,1,b", "upsert,2,c", "delete,2,"),
		args:   []string{"--op-field", "op"},
		rows:   []string{"1|b"}, written: 5,
	}, {
		name: "operation codes", schema: stock,
		csv:  lines("op,id,qty", "1,3,30", "2,3,31", "3,1,", "4,2,21", "5,2,22", ",2,23"),
		args: []string{"--op-field", "op"},
		rows: []string{"2|b|21|gold", "3|NULL|31|basic"}, written: 4, rejects: []int{6, 7},
	}, {
		name: "the last good record wins", schema: stock,
		csv: lines("id,qty", "1,11", "1,12", "1,-1", "3,-1", "3,30"), args: op("upsert"),
		rows: []string{"1|a|12|gold", two, "3|NULL|30|basic"}, written: 3, rejects: []int{4, 5},
	}, {
		name: "a bad record is a reject even if a later one overwrites it", schema: stock,
		csv: lines("id,qty", "1,-1", "1,12"), args: op("update"),
		rows: []string{"1|a|12|gold", two}, written: 1, rejects: []int{2},
	}, {
		name: "a second unique key is free only once it has been given up", schema: stock,
		csv: lines("id,code", "1,b", "2,c", "1,b", "2,a"), args: op("update"),
		rows: []string{"1|b|10|gold", "2|a|20|gold"}, written: 3, rejects: []int{2},
	}, {
		name: "insert-new skips on its own key only", schema: stock,
		csv: lines("id,code,qty", "3,a,1", "3,c,2", "3,d,3"), args: op("insert-new"),
		rows: []string{one, two, "3|c|2|basic"}, written: 1, skipped: 1, rejects: []int{2},
	}, {
		name: "subsets of fields", schema: stock,
		jsonl: lines(`{"id":1,"tier":null}`, `{"id":2}`, `{"id":3,"qty":3}`, `{"id":3,"code":"c"}`, `{"id":4,"code":"d"}`, `{"id":1,"qty":11}`),
		args:  op("upsert"),
		rows:  []string{"1|a|11|NULL", two, "3|c|3|basic"}, written: 5, rejects: []int{5},
	}, {
		name: "--key names another unique column", schema: stock,
		csv: lines("code,qty", "b,21", "z,1"), args: op("update", "--key", "code"),
		rows: []string{one, "2|b|21|gold"}, written: 1, rejects: []int{3},
	}})
}

func TestUpsertEdges(t *testing.T) {
	var examples []example
	for _, name := range []string{"insert-new", "upsert"} {
		examples = append(examples, example{
			name:   name + " hides no fault",
			schema: "CREATE TABLE t (a integer, b integer, n integer NOT NULL, UNIQUE (a, b))",
			jsonl:  lines(`{"a":1,"b":1}`, `{"a":1,"b":null,"n":2}`), args: op(name, "--key", "a,b"),
			rejects: []int{1, 2},
		})
	}
	examplesOnEachStore(t, append(examples, example{
		name:   "a table that is all key",
		schema: "CREATE TABLE t (a integer, b integer, PRIMARY KEY (a, b))",
		csv:    lines("a,b", "1,1", "2,1", "1,1"), args: op("upsert"),
		rows: []string{"1|1", "2|1"}, written: 3,
	}))
}

func TestKeysCompareAsInTheDatabase(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct{ sqlType, key, same string }{
		"postgres": {"numeric", "1.0", "1.00"},
		"mysql":    {"varchar(9) COLLATE utf8mb4_unicode_ci", "ß", "SS"},
		"sqlite":   {"text COLLATE NOCASE", "a", "A"},
	} {
		runExamples(t, kind, []example{{
			name:   kind,
			schema: "CREATE TABLE t (k " + c.sqlType + " PRIMARY KEY, qty integer)",
			csv:    lines("k,qty", c.key+",1", c.same+",2", c.key+",4"), args: op("upsert", "--add", "qty"),
			query: "SELECT qty FROM t", rows: []string{"7"}, written: 3,
		}})
	}
}

func TestOperationsNeedAKey(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		for _, name := range operations {
			if name != "insert" {
				r.loadFile("t.csv", abc, op(name)...).exits(misuse).says("--key")
			}
		}
		r.wantRows(allNotes)
	})
}

func TestOnlyTheLatestUpsertCountsAsLoaded(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(stock)
		a, b := lines("id,qty", "1,11", "2,21"), lines("id,qty", "1,11", "2,22")
		for _, content := range []string{a, b, a} {
			r.loadFile("t.csv", content, op("upsert")...).writes(2)
		}
		r.loadFile("t.csv", a, op("upsert")...).alreadyLoaded()
		r.wantRows("SELECT qty FROM t ORDER BY id", "11", "21")
		// Another name, or another operation, makes another load.
		r.loadFile("copy.csv", a, op("upsert")...).writes(2)
		r.loadFile("t.csv", a, op("delete")...).writes(2)
	})
}

func TestVersionColumn(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name:   "older records are skipped",
		schema: "CREATE TABLE t (id bigint PRIMARY KEY, v integer, note text); INSERT INTO t VALUES (1, 9, 'stored'), (2, NULL, 'stored')",
		csv:    lines("id,v,note", "1,8,older", "1,10,newer", "1,9,older", "2,1,first", "3,5,first", "3,5,same", "3,4,older"),
		args:   op("upsert", "--version-column", "v"),
		rows:   []string{"1|10|newer", "2|1|first", "3|5|same"}, written: 4, skipped: 3,
	}})
}

func TestExpressions(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name:   "--where and --set",
		schema: "CREATE TABLE t (id bigint, next bigint, source text, line integer)",
		jsonl:  lines(`{"id":1}`, `{"id":2}`, `{"id":9007199254740995}`),
		args:   []string{"--where", "id > 1", "--set", "next=id + 1", "--set", "source=$source", "--set", "line=$line"},
		rows:   []string{"2|3|t.jsonl|2", "9007199254740995|9007199254740996|t.jsonl|3"}, skipped: 1,
	}, {
		name:   "read fields as the file's other values show",
		schema: "CREATE TABLE t (day date, qty bigint, twice bigint)",
		csv:    lines("day;qty", "04.07.2025;1.234", "05.01.2025;1", "23.07.2025;2,0"),
		args:   []string{"--where", `day > "2025-06-01"`, "--set", "twice=qty * 2"},
		query:  "SELECT qty, twice FROM t ORDER BY day", rows: []string{"1234|2468", "2|4"}, skipped: 1,
	}})
}
