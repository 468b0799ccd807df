package e2e

import "testing"

const typed = "CREATE TABLE t (id integer, day date, price numeric(10,2))"

func TestValuesAsTheyAreTyped(t *testing.T) {
	const cents = "SELECT id, day, CAST(round(price * 100) AS integer) FROM t ORDER BY id"
	german := lines("Sales", "", "ID;Day;Price;", "1;04.07.2025;1.234;", "2;23.11.2025;1.234,50;")
	examplesOnEachStore(t, []example{{
		name: "the file's own evidence, into a new table",
		csv:  german, query: cents, rows: []string{"1|2025-07-04|123400", "2|2025-11-23|123450"},
	}, {
		name: "the file's own evidence, into an existing table", schema: typed,
		csv: german, query: cents, rows: []string{"1|2025-07-04|123400", "2|2025-11-23|123450"},
	}, {
		name: "options", schema: typed,
		csv: lines("id,day,price", `1,04/07/25,"1,234"`), args: []string{"--date-format", "MM/DD/YY", "--decimal", "price=point"},
		query: cents, rows: []string{"1|2025-04-07|123400"},
	}, {
		name: "a value of the other reading is a reject", schema: typed,
		csv:   lines("id,day,price", "1,,1.50", "2,,2.50", `3,,"3,5"`),
		query: "SELECT id FROM t ORDER BY id", rows: []string{"1", "2"}, rejects: []int{4},
	}, {
		name: "what pandas writes", schema: "CREATE TABLE t (id integer, qty integer, paid boolean)",
		csv: lines(",id,qty,paid", "0,1,4.0,True", "1,2,NaN,False"), args: []string{"--null", "NaN"},
		query: "SELECT id, qty FROM t ORDER BY paid", rows: []string{"2|NULL", "1|4"},
	}, {
		name: "null words for one column",
		csv:  lines("land,qty", "NA,NA", "FR,10", "US,9"), args: []string{"--null", "qty=NA"},
		query: "SELECT land FROM t WHERE qty IS NULL OR qty < 10 ORDER BY land", rows: []string{"NA", "US"}, written: 3,
	}, {
		name: "a column's own date format makes dates of its numbers",
		csv:  lines("id,a,b", "45842,45842,20250704"), args: []string{"--date-format", "a=excel", "--date-format", "b=YYYYMMDD"},
		rows: []string{"45842|2025-07-04|2025-07-04"},
	}, {
		name: "--type and --map",
		csv:  lines("No.,zip", "010,1234", "09,2345"), args: []string{"--map", "id=No.", "--type", "id=integer", "--type", "zip=text"},
		query: "SELECT id, substr(zip, 1, 2) FROM t ORDER BY id", rows: []string{"9|23", "10|12"},
	}})
}

func TestAmbiguityIsNeverGuessed(t *testing.T) {
	for option, c := range map[string]struct{ column, text string }{"--date-format": {"day", "04/07/2025"}, "--decimal": {"price", "1,234"}} {
		content := lines("id,"+c.column, `1,"`+c.text+`"`, "2,")
		t.Run(option, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				r.write("new.csv", content)
				r.load("new.csv").writes(2).says("text", option)
				r.wantRows("SELECT * FROM new WHERE id = 1", "1|"+c.text)

				r.exec(typed)
				r.loadFile("t.csv", content).exits(misuse).says("t.csv", "line 2", option)
				r.wantRows("SELECT id FROM t")
				r.wantRejects()
			})
		})
	}
}

// What looks clean at first is read on, and surveyed only when a value needs it.
func TestEvidenceThatComesLate(t *testing.T) {
	const plain = 40_000
	start := "id,day,price\n" + numbered(1, plain, "#,,0.5")
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(typed)
		ambiguous := start + lines(`-1,04/07/2025,"1,234"`)
		r.loadFile("t.csv", ambiguous, "--batch-size", "5000").exits(unfinished, misuse).says("line 40002", "--date-format")
		r.wantRows("SELECT id FROM t WHERE id < 0")
		r.wantRejects()

		r.loadFile("t.csv", ambiguous+lines("-2,23/11/2025,1"), "--batch-size", "5000").writes(plain + 2)
		r.wantRows("SELECT day, CAST(round(price * 1) AS integer) FROM t WHERE id = -1", "2025-07-04|1234")
	})
}

func TestRetryReadsAsTheLoadDid(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(typed)
		r.loadFile("t.csv", lines("id;day;price", "NA;04.07.2025;1.234", "2;23.11.2025;0,5")).finishes(counts{Written: 1, Rejected: 1})
		r.run("rejects", "retry", "--null", "NA").exits(clean)
		r.wantRows("SELECT day, CAST(round(price * 1) AS integer) FROM t WHERE id IS NULL", "2025-07-04|1234")
	})
}

func TestInspect(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.write("orders.csv", lines("Order ID;Day;Price;Zip", "1;23.11.2025;1,5;00501"))
		r.run("inspect", "orders.csv").exits(clean).prints(`";"`, "order_id", "day first", "decimal comma", "2025-11-23", "00501", "CREATE TABLE")
		r.wantTables()
	})
}
