package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowdock/rowdock/internal/testdb"
)

// Orders have lines, and lines have serial numbers. The keys that join them are generated.
const (
	nestedSchema = `CREATE TABLE t (id {serial}, ref integer NOT NULL UNIQUE, qty integer CHECK (qty >= 0));
		CREATE TABLE lines (id {serial}, order_id bigint NOT NULL REFERENCES t, sku integer NOT NULL CHECK (sku > 0), UNIQUE (order_id, sku));
		CREATE TABLE serials (line_id bigint NOT NULL REFERENCES lines, code integer NOT NULL UNIQUE);`
	nestedConfig = `documents:
  orders:
    table: t
    key: [ref]
    op_field: op
    children:
      lines:
        table: lines
        children:
          serials: {table: serials}
`
	nestedQuery = `SELECT ref, qty, sku, code FROM t LEFT JOIN lines ON order_id = t.id LEFT JOIN serials ON line_id = lines.id
		ORDER BY ref, sku, code`
)

var asOrders = []string{"--config", "rowdock.yaml", "--document", "orders"}

type order struct {
	Op    string      `json:"op"`
	Ref   int         `json:"ref"`
	Qty   int         `json:"qty"`
	Lines []orderLine `json:"lines,omitzero"` // absent if nil
}

type orderLine struct {
	SKU     int      `json:"sku"`
	Serials []serial `json:"serials"`
}

type serial struct {
	Code int `json:"code"`
}

// An orderBook is the model of the three tables: the stored orders by ref.
type orderBook map[int]order

func (b orderBook) apply(o order) outcome {
	stored, exists := b[o.Ref]
	switch {
	case exists && o.Op == "insert", !exists && (o.Op == "update" || o.Op == "delete"):
		return rejected
	case o.Op == "delete":
		delete(b, o.Ref)
		return written
	case o.Lines == nil:
		o.Lines = stored.Lines
	}
	after := maps.Clone(b)
	if after[o.Ref] = o; !after.valid() {
		return rejected
	}
	b[o.Ref] = o
	return written
}

func (b orderBook) valid() bool {
	codes := map[int]bool{}
	for _, o := range b {
		if o.Qty < 0 {
			return false
		}
		skus := map[int]bool{}
		for _, l := range o.Lines {
			if l.SKU <= 0 || skus[l.SKU] {
				return false
			}
			skus[l.SKU] = true
			for _, s := range l.Serials {
				if codes[s.Code] {
					return false
				}
				codes[s.Code] = true
			}
		}
	}
	return true
}

// rows returns what nestedQuery must give.
func (b orderBook) rows() (rows []string) {
	for _, ref := range slices.Sorted(maps.Keys(b)) {
		o := b[ref]
		add := func(sku, code string) { rows = append(rows, fmt.Sprintf("%d|%d|%s|%s", ref, o.Qty, sku, code)) }
		if len(o.Lines) == 0 {
			add(null, null)
		}
		for _, l := range slices.SortedFunc(slices.Values(o.Lines), func(a, b orderLine) int { return a.SKU - b.SKU }) {
			if len(l.Serials) == 0 {
				add(fmt.Sprint(l.SKU), null)
			}
			for _, s := range slices.SortedFunc(slices.Values(l.Serials), func(a, b serial) int { return a.Code - b.Code }) {
				add(fmt.Sprint(l.SKU), fmt.Sprint(s.Code))
			}
		}
	}
	return rows
}

// drawOrders draws up to size orders. Numbers are scattered, or rapid's liking for small ones would make most of them clash.
func drawOrders(t *rapid.T, size int) []order {
	below := func(t *rapid.T, n int) int { return (2 + int(rapid.Uint32().Draw(t, "number"))*7919) % n }
	serials := rapid.Custom(func(t *rapid.T) serial { return serial{below(t, 20*size)} })
	orderLines := rapid.Custom(func(t *rapid.T) orderLine {
		return orderLine{below(t, 40), append([]serial{}, rapid.SliceOfN(serials, 0, 2).Draw(t, "serials")...)}
	})
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) order {
		o := order{Op: pick(t, "op", "upsert", "insert", "update", "delete"), Ref: below(t, size/2)}
		if o.Op == "delete" {
			return o
		}
		if o.Qty = below(t, 20) - 1; pick(t, "has lines", true, true, false) {
			o.Lines = append([]orderLine{}, rapid.SliceOfN(orderLines, 0, 3).Draw(t, "lines")...)
		}
		return o
	}), size/2, size).Draw(t, "orders")
}

func nestedTrial(t testdb.T, orders []order) trial {
	file, book := draft{name: "orders.jsonl"}, orderBook{}
	for _, o := range orders {
		raw, err := json.Marshal(o)
		must(t, err)
		file.addRecord(string(raw), book.apply(o))
	}
	tr := file.trial(nestedSchema, nestedQuery, book.rows()).with(asOrders...)
	tr.files["rowdock.yaml"] = nestedConfig
	return tr
}

func TestNestedDocumentsEqualOneAtATime(t *testing.T) {
	holdsForAnyBatching(t, func(t *rapid.T, _ string) trial {
		return nestedTrial(t, drawOrders(t, pick(t, "size", 6, 40)))
	})
}

func TestKillsAmongNestedDocuments(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		orders := rapid.Custom(func(t *rapid.T) []order { return drawOrders(t, 800) }).Example(1)
		nestedTrial(t, orders).with("--batch-size", "3").survivesKills(t, kind, 15)
	})
}

func TestABadChildRejectsItsDocumentOnly(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(nestedSchema)
		r.write("rowdock.yaml", nestedConfig)
		r.write("orders.jsonl", lines(
			`{"op":"insert","ref":1,"lines":[{"sku":1,"serials":[{"code":1}]}]}`,
			`{"op":"insert","ref":2,"lines":[{"sku":1},{"sku":"many"}]}`,
			`{"op":"insert","ref":3,"lines":[{"sku":1,"serials":[{"code":2},{"code":1}]}]}`,
			`{"op":"insert","ref":4,"lines":[{"sku":1,"colour":"red"}]}`,
			`{"op":"insert","ref":5,"lines":7}`,
			`{"op":"insert","ref":3,"lines":[{"sku":2,"serials":[{"code":2}]}]}`))
		r.load(append(asOrders, "orders.jsonl")...).finishes(counts{Written: 2, Rejected: 4})
		r.wantRows(nestedQuery, "1|NULL|1|1", "3|NULL|2|2")
		r.wantRejects(2, 3, 4, 5)
	})
}

func TestFieldsByPath(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer, customer_id integer, line integer)")
		r.write("rowdock.yaml", "documents: {orders: {table: t, fields: {customer_id: customer.id, line: $line}}}")
		r.write("orders.jsonl", lines(`{"id":1,"customer":{"id":7}}`, `{"id":2}`))
		r.load(append(asOrders, "orders.jsonl")...).writes(2)
		r.wantRows("SELECT * FROM t ORDER BY id", "1|7|1", "2|NULL|2")
	})
}

func TestCheckNamesTheLineAndTheNearestName(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(nestedSchema)
		check := func(old, mistake string) result {
			r.write("rowdock.yaml", strings.Replace(nestedConfig, old, mistake, 1))
			return r.run("check", "--config", "rowdock.yaml")
		}
		check("", "").exits(clean)
		check("children", "childern").exits(misuse).says("line 6", "children")
		check("[ref]", "[reff]").exits(misuse).says("line 4", "reff")
		r.wantTables("lines", "serials", "t")
	})
}
