package expression

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rowdock/rowdock/internal/value"
)

// fields is a CSV record, but for values that start as JSON's lists do.
type fields map[string]string

func (f fields) Lookup(path string) ([]byte, value.Form) {
	text, found := f[path]
	switch {
	case !found:
		return nil, value.Nothing
	case strings.HasPrefix(text, "["):
		return []byte(text), value.List
	}
	return []byte(text), value.Bare
}

func evaluate(source string, r Record, reading value.Reading) string {
	program, err := Compile(source, func(string) value.Reading { return reading })
	if err != nil {
		return "mistake: " + err.Error()
	}
	text, form, err := program.Value(r)
	switch {
	case err != nil:
		return "reject: " + err.Error()
	case form == value.Nothing:
		return "NULL"
	}
	return string(text)
}

// check takes pairs of an expression and its value. An error need only start so, or have what follows a "…".
func check(t *testing.T, r Record, reading value.Reading, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got := evaluate(pairs[i], r, reading)
		if start, rest, cut := strings.Cut(pairs[i+1], "…"); got != start && (!cut || !strings.HasPrefix(got, start) || !strings.Contains(got, rest)) {
			t.Errorf("%s gives %s, want %s", pairs[i], got, pairs[i+1])
		}
	}
}

var order = fields{
	"qty": "3", "price": "0.10", "big": "9007199254740993", "zip": "007", "seven": "7", "name": " Zoë ", "empty": "", "paid": "yes",
	"day": "2025-05-06", "at": "2025-05-06T09:00:00+05:30", "later": "2025-05-06T04:00:00Z", "tags": `["vip",2,null]`, "a.b": "1", "tags.0": "vip",
}

func TestArithmetic(t *testing.T) {
	check(t, order, value.Reading{},
		"qty * price", "0.30", "0.1 + 0.2", "0.3", "big + 1", "9007199254740994", "-qty", "-3", "qty - -1", "4",
		"1 + 2 * 3", "7", "7 / 2", "3.5", "2 / 3", "0.66666666666666666667", "-7 % 3", "-1", "1e3 + 1_000.5", "2000.5",
		`len("é") + 0.12345678901234567890`, "1.12345678901234567890",
		"round(2.5)", "3", "round(-2.345, 2)", "-2.35", "round(1250, -2)", "1300", "floor(-0.5)", "-1", "ceil(price)", "1",
		"abs(-1.50)", "1.50", "max(qty, 10, price)", "10", "min(qty, zip)", "3",
		"qty / 0", "reject: division by zero", "name * 2", `reject: "Zoë" is not a number`)
}

func TestArithmeticIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		r, exact := fields{}, map[string]*big.Rat{}
		for _, name := range []string{"a", "b", "c"} {
			r[name] = fmt.Sprintf("%d.%d", random.Int64()-1<<62, random.IntN(1e6))
			exact[name], _ = new(big.Rat).SetString(r[name])
		}
		want := new(big.Rat).Mul(exact["a"], exact["b"])
		want.Add(want.Sub(want, exact["c"]), exact["a"])
		if got, _ := new(big.Rat).SetString(evaluate("a * b - c + a", r, value.Reading{})); got == nil || got.Cmp(want) != 0 {
			t.Fatalf("%v: got %v, want %v", r, got, want)
		}
	}
}

func TestNull(t *testing.T) {
	check(t, order, value.Reading{},
		"empty", "NULL", "missing + 1", "NULL", "empty > 0", "NULL", "upper(empty)", "NULL", "empty == null", "true", "qty != NULL", "true",
		"empty == 0", "false", "empty ?? missing ?? 5", "5", "qty ?? 5", "3", `concat("a", empty, qty)`, "a3",
		"empty > 0 ? 1 : 2", "2", "empty != null and empty / 0 > 1", "false", `"a" in missing`, "false")
}

func TestComparisons(t *testing.T) {
	check(t, order, value.Reading{},
		"qty < 10", "true", `qty < "10"`, "true", "zip == 7", "true", "zip == seven", "false", `zip == "7"`, "false",
		"big == 9007199254740992", "false", `"apple" < "banana"`, "true", "paid == true", "true", "paid and not (qty > 5)", "true",
		"qty in [1, 3]", "true", "qty not in [1, 3]", "false", `"vip" in tags`, "true", "2.0 in [1, 2]", "true", `"x" in tags`, "false",
		"at < later", "true", `at == "2025-05-06 03:30:00"`, "true", `day >= "2025-05-06T00:00:00Z"`, "true", `name == "2025-05-06"`, "false",
		`name > "2025-05-06"`, `reject: "Zoë" is not a date…`, "name > 1", `reject: "Zoë" is not a number`, "qty and true", `reject: "3" is not true or false`)
}

func TestText(t *testing.T) {
	check(t, order, value.Reading{},
		"zip", "007", "upper(trim(name))", "ZOË", "name | trim() | lower()", "zoë", "len(name)", "5", "len(tags)", "3", `replace(day, "-", "")`, "20250506",
		"substr(name, 2, 3)", "Zoë", "substr(day, 6)", "05-06", "substr(zip, 9, 2)", "", "substr(zip, 0)", "reject: substr needs…",
		`name contains "oë"`, "true", `zip startsWith "00"`, "true", `at startsWith "2025-05-06"`, "true", `zip matches "^0+7$"`, "true", `zip not matches "8"`, "true",
		"string(qty + 1)", "4", "a.b + 1", "2", "tags[0]", "vip", `"2025-05-06"`, "2025-05-06")
}

func TestFieldsAreReadAsTheirColumnsWouldBe(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	r := fields{"price": "1.234", "rate": "0,5", "day": "04/07/2025", "other": "01/08/2025", "qty": "NA", "at": "2025-07-01 02:00"}
	check(t, r, value.Reading{Zone: berlin, Spelling: value.Spelling{Decimal: value.DecimalComma, Dates: value.DayFirst, Nulls: []string{"NA"}}},
		"price * rate + 0.5", "617.5", `day > "2025-06-30"`, "true", "day < other", "true", "qty ?? 0", "0", `at == "2025-07-01T00:00:00Z"`, "true")
	check(t, r, value.Reading{},
		"rate * 2", "reject: …--decimal", `day > "2025-06-30"`, "reject: …--date-format", "day < other", "reject: …--date-format")
}

func TestMistakes(t *testing.T) {
	check(t, order, value.Reading{},
		"qty = 1", "mistake: …not SQL", "qty > 1 AND paid", "mistake: …not SQL", "qty is null", "mistake: …not SQL", "qty >", "mistake: …cannot be read",
		`name + "!"`, "mistake: …concat", "sqrt(qty)", "mistake: …the functions are", "qty ** 2", "mistake: …not supported", "abs(1, 2)", "mistake: …arguments",
		`zip matches "("`, "mistake: …pattern", "zip matches name", "mistake: …in quotes", "zip[1:2]", "mistake: …not supported", "1e-99999", "mistake: …too long")
}
