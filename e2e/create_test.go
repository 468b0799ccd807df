package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestCreatedTablesHoldEveryValue(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name: "leading zeros",
		csv:  lines("id,branch", "1,00731", "2,48200"),
		rows: []string{"1|00731", "2|48200"},
	}, {
		name:  "words stay words, and numbers sort as numbers",
		csv:   lines("element,grade,qty", "Na,None,10", "NA,null,9", "no,true,1", "N,NULL,0"),
		query: "SELECT element || grade, qty FROM t ORDER BY qty",
		rows:  []string{"NNULL|0", "notrue|1", "NAnull|9", "NaNone|10"},
	}, {
		name:  "big numbers",
		jsonl: lines(`{"id":9007199254740995,"n":18446744073709551615,"amt":71234567890123456.78,"doc":[9007199254740995]}`),
		rows:  []string{"9007199254740995|18446744073709551615|71234567890123456.78|[9007199254740995]"},
	}, {
		name: "NULL and empty",
		csv:  lines("id,note", "1,", `2,""`, `3," "`),
		rows: []string{"1|NULL", "2|", "3| "},
	}, {
		name:  "a field that only a later record has",
		jsonl: lines(`{"id":1}`, `{"id":2}`, `{"id":3,"note":"late"}`),
		rows:  []string{"1|NULL", "2|NULL", "3|late"},
	}, {
		name:    "--key becomes the primary key",
		csv:     lines("a,b,note", "1,1,first", "1,2,second", "1,1,third"),
		args:    []string{"--key", "a,b"},
		query:   "SELECT * FROM t ORDER BY b",
		rows:    []string{"1|1|first", "1|2|second"},
		rejects: []int{4},
	}})
}

func TestTypesComeFromTheWholeFile(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.loadFile("t.csv", "id,code\n"+numbered(1, 50_000, "#,#")+"0,00501\n").writes(50_001)
		r.wantRows("SELECT code FROM t WHERE id = 0", "00501")
	})
}

func TestCreatedTablesFitTomorrowsFile(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.loadFile("monday.csv", lines("id,price,note", "1,1.5,a")).writes(1)
		r.loadFile("tuesday.csv", lines("id,price,note", "9000000000,123456.125,a much longer note")).writes(1)
		r.wantRows("SELECT * FROM t ORDER BY id", "1|1.5|a", "9000000000|123456.125|a much longer note")
	})
}

func TestCreatedNames(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.write("in/orders.2025.csv", bom+lines("Order ID,unitPrice,Ship-To", "1,2,x"))
		r.load("in/orders.2025.csv", "--table", "orders").writes(1).says("orders", "order_id")
		r.wantColumns("orders", "order_id", "unit_price", "ship_to")
	})
}

func TestCreateNever(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.write("orders.csv", lines("id", "1"))
		r.load("orders.csv", "--create", "never").exits(unfinished, misuse).says("orders")
		if r.hasTable("orders") {
			t.Fatal("the table was created")
		}
		r.wantRejects()
		r.exec("CREATE TABLE orders (id integer)")
		r.load("orders.csv", "--create", "never").writes(1)
	})
}

// Names that collide either get a column each, the same every time, or are refused.
func TestCollidingNames(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		const header = "fee $,fee %,Fee,fee,fee_2,"
		first := r.loadFile("a.csv", lines(header, "1,2,3,4,5,6"))
		if first.exits(clean, misuse).status == misuse {
			if first.says("fee"); r.hasTable("t") {
				t.Fatal("a refused load created its table")
			}
			return
		}
		r.loadFile("b.csv", lines(header, "7,8,9,10,11,12")).writes(1)
		r.wantRows("SELECT * FROM t ORDER BY 1", "1|2|3|4|5|6", "7|8|9|10|11|12")
	})
}

func TestLongAndReservedNames(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		header := fmt.Sprintf("from,xmax,%[1]s1,%[1]s2", strings.Repeat("é", 40))
		r.write("limit.csv", lines(header, "1,2,3,4"))
		r.load("limit.csv").writes(1)
		r.write("more.csv", lines(header, "5,6,7,8"))
		r.load("more.csv", "--table", "limit", "--extra", "add").writes(1)
		r.wantRows(`SELECT * FROM "limit" ORDER BY "from"`, "1|2|3|4", "5|6|7|8")
	})
}
