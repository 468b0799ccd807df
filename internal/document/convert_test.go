package document

import (
	"slices"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

func orders() *store.Table {
	id := &store.Column{Name: "id", Type: value.Type{Kind: value.Int}, NotNull: true}
	return &store.Table{
		Name:    store.Name{Table: "orders"},
		Columns: []*store.Column{id, {Name: "unit_price", Type: value.Type{Kind: value.Decimal}}, {Name: "note", Default: "'none'"}},
		Keys:    []*store.Key{{Columns: []*store.Column{id}, Primary: true}},
	}
}

// converted spells each record as its given columns, or as what became of it.
func converted(t *testing.T, typ Type, name, input string) (records []string, err error) {
	reader, err := format.Open(strings.NewReader(input), name, format.Options{MaxRecordSize: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	plan, err := typ.Bind(t.Context(), nil, orders(), reader.Header(), store.Dialect{})
	if err != nil {
		return nil, err
	}
	b := Batch{Origin: Origin{Source: name}}
	for reader.Read(&b.In, record.Limit{Records: 2, Bytes: 1 << 20}) == nil { // small batches, so that memory is reused
		plan.Convert(&b)
		for i, outcome := range b.Outcomes {
			records = append(records, spellRecord(&b.Rows, int32(i), outcome))
		}
	}
	return records, nil
}

func spellRecord(rows *Rows, row int32, outcome Outcome) string {
	if outcome.Status != Pending {
		return "! " + outcome.Reason.Cause
	}
	var given []string
	for at, v := range rows.Row(row) {
		if c := rows.Columns[at]; v.Present() {
			given = append(given, c.Name+"="+string(c.Type.AppendText(nil, v)))
		} else if !v.Absent() {
			given = append(given, c.Name+"=NULL")
		}
	}
	slices.Sort(given)
	return string(rows.Op(row)) + " " + strings.Join(given, " ")
}

func TestConvert(t *testing.T) {
	for name, c := range map[string]struct {
		Type
		pairs []string // of a JSON line and its conversion
	}{
		"absent, null and empty": {Type{Op: Insert}, []string{
			`{"id":1,"note":"a"}`, "insert id=1 note=a", `{"id":2,"note":null}`, "insert id=2 note=NULL",
			`{"id":3}`, "insert id=3", `{"id":4,"note":""}`, "insert id=4 note=", `{"note":"a"}`, "! id has no value",
		}},
		"names": {Type{Op: Insert}, []string{
			`{"ID":1,"Unit Price":2}`, "insert id=1 unit_price=2", `{"id":1,"unitPrice":2,"unit-price":3}`, "! a field is given twice",
			`{"id":1,"colour":2}`, `! field "colour" has no column in orders`,
		}},
		"operations": {Type{OpField: "op"}, []string{
			`{"op":4,"id":1}`, "upsert id=1", `{"op":"DELETE","id":1,"unit_price":"free"}`, "delete id=1",
			`{"op":"update","note":"a"}`, "! id has no value", `{"op":5,"id":1}`, "! op is not an operation", `{"id":1}`, "! op is not an operation",
		}},
		"paths": {Type{Op: Insert, Fields: []Pair{{"id", "order.ids.1"}, {"note", "order.Buyer"}}}, []string{
			`{"order":{"ids":[7,8],"buyer":"Zo\u00eb"}}`, "insert id=8 note=Zoë", `{"order":{"ids":[7,8]}}`, "insert id=8",
			`{"order.ids.1":9}`, "insert id=9", `{"order":{"ids":[7]}}`, "! id has no value",
		}},
		"expressions": {Type{Op: Insert, Where: "id > 1", Set: []Pair{{"unit_price", "total / 4"}, {"note", `concat($source, ":", $line)`}}}, []string{
			`{"id":1,"total":"x"}`, "! left out by --where", `{"id":2,"total":1}`, "insert id=2 note=t.jsonl:2 unit_price=0.25",
			`{"id":3,"total":"x"}`, "! --set unit_price: … is not a number",
		}},
		"the whole record": {Type{Op: Insert, Fields: []Pair{{"note", "$record"}}}, []string{
			`{"id":1, "more":[1.10]}`, `insert id=1 note={"id":1,"more":[1.10]}`,
		}},
	} {
		var input string
		var want []string
		for pair := range slices.Chunk(c.pairs, 2) {
			input, want = input+pair[0]+"\n", append(want, pair[1])
		}
		if got, err := converted(t, c.Type, "t.jsonl", input); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v\n got %q\nwant %q", name, err, got, want)
		}
	}
}

func TestMistakesAreFoundBeforeAnyRecord(t *testing.T) {
	for want, typ := range map[string]Type{
		`no column "uint_price"; did you mean unit_price?`: {Op: Upsert, Key: []string{"uint_price"}},
		`no field "ntoe"; did you mean "note"?`:            {Op: Insert, Where: "ntoe == 1"},
		"no variable $sourec; did you mean $source?":       {Op: Insert, Set: []Pair{{"note", "$sourec"}}},
		"no field gives the column unit_price":             {Op: Update, Add: []Pair{{"unit_price", ""}}},
		"needs --op update or --op upsert":                 {Op: Insert, Add: []Pair{{"unit_price", "id"}}},
		"note holds text, not numbers":                     {Op: Update, Add: []Pair{{"note", ""}}},
		"id is part of the key":                            {Op: Update, Add: []Pair{{"id", ""}}},
		"note is given a value twice":                      {Op: Insert, Constants: []Pair{{"note", "a"}}, Set: []Pair{{"note", "1"}}},
		"--recover needs a unique key":                     {Op: Insert, Recover: true, Key: []string{"note"}},
	} {
		if _, err := converted(t, typ, "t.csv", "id,note\n1,a\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"Order Date": "order_date", "orderID": "order_id", "HTTPStatus": "http_status", "IDs": "ids", " Cost (€) ": "cost", "Größe-2": "größe_2",
	} {
		if got := SnakeCase(name); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}
