package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// One key comes more often than a transaction should change a row. Its first records cannot
// be inserted, and some later ones would break the check only where they stand.
func TestAKeyThatComesThousandsOfTimes(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, qty integer CHECK (qty >= 0))")
		var file strings.Builder
		var totals [3]int
		var rejects []int
		file.WriteString("id,qty\n")
		for i := range 4500 {
			id, qty := min(i%10, 2), 1
			if i < 25 || i%1111 == 0 {
				qty = -2000
			}
			if totals[id]+qty < 0 {
				rejects = append(rejects, i+2)
			} else {
				totals[id] += qty
			}
			fmt.Fprintf(&file, "%d,%d\n", id, qty)
		}
		r.loadFile("t.csv", file.String(), "--op", "upsert", "--add", "qty").says("4,500 read")
		r.wantRows("SELECT qty FROM t ORDER BY id", fmt.Sprint(totals[0]), fmt.Sprint(totals[1]), fmt.Sprint(totals[2]))
		r.wantRejects(rejects...)
	})
}

// Whether or not a table lets a key's records be folded into one change, they fare as they do alone in a twin.
func TestPopularKeysEqualOneAtATime(t *testing.T) {
	const columns = "CREATE TABLE t (id varchar(9) PRIMARY KEY, v bigint, qty smallint, amount numeric(5,2), note text, n integer"
	for name, schema := range map[string]map[string]string{
		"plain":     {"postgres": columns + ")", "mysql": columns + ") COLLATE utf8mb4_general_ci"},
		"checked":   {"postgres": columns + " CHECK (n <> 1))", "mysql": columns + " CHECK (n <> 1))"},
		"two":       {"postgres": columns + ", CHECK (n <> qty))", "mysql": columns + ", CHECK (n <> qty))"},
		"referring": {"postgres": "CREATE TABLE p (n integer PRIMARY KEY); INSERT INTO p VALUES (0), (2), (3);" + columns + " REFERENCES p)"},
		"generated": {"postgres": columns + ", g integer GENERATED ALWAYS AS (6 / n) STORED)", "mysql": columns + ", g tinyint AS (50 * n) STORED)"},
		"indexed":   {"postgres": columns + "); CREATE INDEX ON t (note)"},
		"computed":  {"postgres": columns + "); CREATE INDEX ON t ((6 / n))"},
		"narrowed":  {"postgres": "CREATE DOMAIN d AS integer CHECK (VALUE <> 1);" + columns + "); ALTER TABLE t ALTER n TYPE d", "mysql": columns + ") CHARSET latin1"},
	} {
		for kind, schema := range schema {
			for variant := range 6 {
				t.Run(fmt.Sprint(name, "/", kind, "/", variant), func(t *testing.T) {
					t.Parallel()
					tr, r := popularKeys(t, kind, schema, variant), newRig(t, kind)
					tr.setUp(r)
					tr.verify(r, r.load(tr.args...))
				})
			}
		}
	}
}

// popularKeys draws upserts that may add, have a version, or lack fields.
func popularKeys(t *testing.T, kind, schema string, variant int) trial {
	adds, versioned, sparse := variant%2 == 1, variant%3 == 1, variant%3 == 2
	random, twin, file := rand.New(rand.NewPCG(uint64(variant), 1)), newRig(t, kind), draft{name: "t.jsonl"}
	oneOf := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	var long strings.Builder
	for range 200 {
		fmt.Fprintf(&long, "%x", random.Uint64())
	}
	twin.exec(schema)
	for i := range 120 {
		r := record{
			"id": oneOf("a", "a", "a", "A", "b", "c"), "v": fmt.Sprint(i/4 + random.IntN(4)), "n": oneOf("0", "1", "2", "2", "3", null),
			"qty": oneOf("1", "2", "-1", null, oneOf("3", "20000", "-20000")), "amount": oneOf("0.5", "-1.25", "3", null), "note": oneOf("x", "y", null, oneOf("z", "日", long.String())),
		}
		var names, values, sets []string
		for _, name := range []string{"id", "v", "qty", "amount", "note", "n"} {
			if sparse && name != "id" && random.IntN(3) == 0 {
				delete(r, name)
				continue
			}
			names, values = append(names, name), append(values, literal(r[name]))
			if sum := adds && (name == "qty" || name == "amount"); sum && r[name] != null {
				sets = append(sets, fmt.Sprintf("%s = coalesce(%[1]s, 0) + %s", name, r[name]))
			} else if !sum && name != "id" {
				sets = append(sets, name+" = "+literal(r[name]))
			}
		}
		where, result := " WHERE id = "+literal(r["id"]), skipped
		if twin.rows("SELECT 1 FROM t"+where) == nil {
			result = attempt(twin.db, "INSERT INTO t ("+strings.Join(names, ", ")+") VALUES ("+strings.Join(values, ", ")+")")
		} else if !versioned || twin.rows("SELECT 1 FROM t"+where+" AND v "+map[bool]string{false: "> ", true: ">= "}[adds]+r["v"]) == nil {
			result = attempt(twin.db, "UPDATE t SET "+strings.Join(append(sets, "id = id"), ", ")+where)
		}
		file.addRecord(jsonRecord(names, r), result)
	}
	const query = "SELECT * FROM t ORDER BY id"
	tr := file.trial(schema, query, twin.rows(query)).with("--op", "upsert", "--batch-size", "40")
	if adds {
		tr = tr.with("--add", "qty", "--add", "amount")
	}
	if versioned {
		tr = tr.with("--version-column", "v")
	}
	return tr
}

// PostgreSQL walks past all of a row's versions in a transaction to make the next, so there must be few.
func TestOneTransactionLeavesFewVersionsOfAPopularRow(t *testing.T) {
	r := newRig(t, "postgres")
	r.exec("CREATE TABLE t (id integer PRIMARY KEY, v bigint, qty bigint, note text CHECK (note <> ''))")
	r.loadFile("t.csv", "id,v,qty,note\n"+numbered(1, 20_000, "1,#,2,a#\n"), "--op", "upsert", "--add", "qty", "--version-column", "v", "--atomic").writes(20_000)
	r.wantRows("SELECT concat_ws(' ', v, qty, note, pg_relation_size('t')) FROM t", "20000 40000 a20000 8192")
}

// A foreign key is not tested where an update leaves it as it is, even if its parent is gone.
func TestUpdatesOfARowWithoutAParent(t *testing.T) {
	eachServer(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE p (id integer PRIMARY KEY); CREATE TABLE t (id integer PRIMARY KEY, p integer, note text); INSERT INTO t VALUES (1, 7, ''), (2, 7, ''), (3, 7, '');" +
			map[string]string{
				"postgres": "ALTER TABLE t ADD FOREIGN KEY (p) REFERENCES p (id) NOT VALID",
				"mysql":    "SET foreign_key_checks = 0; ALTER TABLE t ADD FOREIGN KEY (p) REFERENCES p (id); SET foreign_key_checks = 1",
			}[r.db.Kind])
		r.loadFile("t.csv", lines("id,p,note", "3,8,x", "1,7,a", "2,7,a", "1,7,b", "1,8,c", "1,7,d"), op("update")...).finishes(counts{Written: 4, Rejected: 2})
		r.wantRows("SELECT * FROM t ORDER BY id", "1|7|d", "2|7|a", "3|7|")
	})
}

func TestUpdatesOfAnIndexedColumnThatMySQLLetsOthersReferTo(t *testing.T) {
	r := newRig(t, "mysql")
	r.exec(`CREATE TABLE t (id integer PRIMARY KEY, code integer, KEY (code)); INSERT INTO t VALUES (1, 10);
		SET @unused = 0 /*!80400 , restrict_fk_on_non_standard_key = 0 */; CREATE TABLE d (code integer, FOREIGN KEY (code) REFERENCES t (code)); INSERT INTO d VALUES (10)`)
	r.loadFile("t.csv", lines("id,code", "1,10", "1,20", "1,30", "1,10"), op("update")...).finishes(counts{Written: 2, Rejected: 2})
}
