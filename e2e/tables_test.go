package e2e

import "testing"

const parents = "CREATE TABLE parents (id bigint PRIMARY KEY); INSERT INTO parents VALUES (1), (2), (3);"

func TestTableShapes(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		d := dialects[kind]
		examples := []example{{
			name:    "the first of two equal keys wins, unless it is refused",
			schema:  "CREATE TABLE t (id integer PRIMARY KEY, email text UNIQUE)",
			csv:     lines("id,email", "1,a", "2,a", "2,b", "1,c"),
			rows:    []string{"1|a", "2|b"},
			rejects: []int{3, 5},
		}, {
			name:    "a child before its parent in the same table",
			schema:  "CREATE TABLE t (id integer PRIMARY KEY, boss integer REFERENCES t)",
			csv:     lines("id,boss", "2,1", "1,", "3,1", "4,4", "5,2"),
			rows:    []string{"1|NULL", "3|1", "4|4"},
			rejects: []int{2, 6},
		}, {
			name:    "one poison record of each kind, with a deferred foreign key",
			schema:  parents + "CREATE TABLE t (id integer PRIMARY KEY, parent bigint REFERENCES parents DEFERRABLE INITIALLY DEFERRED)",
			jsonl:   lines(`{"id":1,"parent":1}`, `{"id":`, `{"id":1,"parent":2}`, `{"id":2,"parent":9}`, `{"id":3,"parent":3}`),
			rows:    []string{"1|1", "3|3"},
			rejects: []int{2, 3, 4},
		}, {
			name:    "defaults and generated columns",
			schema:  "CREATE TABLE t (qty integer NOT NULL, unit text NOT NULL DEFAULT 'kg', twice integer GENERATED ALWAYS AS (qty * 2) STORED CHECK (twice < 10))",
			jsonl:   lines(`{"qty":1}`, `{"qty":2,"unit":null}`, `{"unit":"g"}`, `{"qty":5}`, `{"qty":4,"unit":"g"}`),
			rows:    []string{"1|kg|2", "4|g|8"},
			rejects: []int{2, 3, 4},
		}, {
			name:    "a CHECK on two columns passes NULL",
			schema:  "CREATE TABLE t (low integer, high integer DEFAULT 5, CHECK (low < high))",
			jsonl:   lines(`{"low":9}`, `{"low":1}`, `{"low":7,"high":null}`, `{"low":3,"high":2}`, `{"low":8,"high":9}`),
			rows:    []string{"1|5", "7|NULL", "8|9"},
			rejects: []int{1, 4},
		}, {
			name:    "a partial unique index on an expression",
			schema:  notes + d.partialIndex,
			csv:     lines("id,note", "1,a", "2,A", "-1,a", "3,", "4,", "5,a"),
			rows:    []string{"-1|a", "1|a", "3|NULL", "4|NULL"},
			rejects: []int{3, 7},
		}, {
			name:   "supplied ids are stored",
			schema: "CREATE TABLE t (id {serial}, note text)",
			csv:    lines("id,note", "70,a", "50,b"),
			rows:   []string{"50|b", "70|a"},
		}, {
			name:    "a trigger refuses a row",
			schema:  notes + d.refusePoison("AFTER"),
			csv:     lines("id,note", "1,a", "2,poison", "3,c"),
			rows:    []string{"1|a", "3|c"},
			rejects: []int{3},
		}}
		dropped := example{
			name:    "a trigger drops a row",
			schema:  notes + d.dropper + d.refusePoison("BEFORE"),
			csv:     lines("id,note", "1,a", "2,drop", "3,poison", "4,drop", "5,e"),
			rows:    []string{"1|a", "5|e"},
			rejects: []int{4},
			skipped: 2,
		}
		if d.dropper != "" {
			examples = append(examples, dropped)
		}
		runExamples(t, kind, examples)
	})
}

func TestGeneratedIDsFollowSourceOrder(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id {serial}, n integer CHECK (n % 500 <> 0))")
		r.loadFile("t.csv", "n\n"+numbered(1, 5000, "#"), "--batch-size", "200").finishes(counts{Written: 4990, Rejected: 10})
		r.wantRows("SELECT n FROM (SELECT n, lag(n) OVER (ORDER BY id) AS previous FROM t) pairs WHERE n < previous")
	})
}

func TestQuotedTableName(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(`CREATE TABLE "Order Items" ("a ""b""; --" integer PRIMARY KEY)`)
		r.write("t.csv", lines("a_b", "1", "1", "2"))
		r.load("t.csv", "--table", "Order Items").finishes(counts{Written: 2, Rejected: 1})
		r.wantRows(`SELECT * FROM "Order Items" ORDER BY 1`, "1", "2")
	})
}
