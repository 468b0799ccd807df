package value

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// readBack converts text and spells the value, or gives the fault's code after a "!".
func readBack(t Type, r Reading, text string, form Form) string {
	v, fault := NewParser(t, r).Parse(&Scratch{}, []byte(text), form)
	switch {
	case fault != nil:
		return "!" + fault.Code
	case !v.Present():
		return "NULL"
	}
	return string(t.AppendText(nil, v))
}

// anyNumber spells a number that is rich in the digits at which carries and limits are met.
func anyNumber(random *rand.Rand) (string, *big.Rat) {
	digits := func(n int) string {
		var b strings.Builder
		for range n {
			b.WriteByte("0009945172"[random.IntN(10)])
		}
		return b.String()
	}
	text := []string{"", "", "-", "+"}[random.IntN(4)] + digits(1+random.IntN(1+random.IntN(22)))
	if random.IntN(2) == 0 {
		text += "." + digits(1+random.IntN(1+random.IntN(8)))
	}
	if random.IntN(4) == 0 {
		text += fmt.Sprintf("e%d", random.IntN(25)-12)
	}
	exact, _ := new(big.Rat).SetString(text)
	return text, exact
}

func TestNumbersAgreeWithExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		text, exact := anyNumber(random)
		got := func(typ Type) string { return readBack(typ, Reading{}, text, Bare) }

		bits := 16 << random.IntN(3)
		want, limit := exact.Num().String(), new(big.Int).Lsh(big.NewInt(1), uint(bits-1))
		if !exact.IsInt() {
			want = "!type"
		} else if exact.Num().Cmp(limit) >= 0 || exact.Num().Cmp(limit.Neg(limit)) < 0 {
			want = "!range"
		}
		if got := got(Type{Kind: Int, Bits: bits}); got != want {
			t.Fatalf("%s in %d bits: got %s, want %s", text, bits, got, want)
		}

		scale := random.IntN(6)
		precision := scale + 1 + random.IntN(12)
		rounded, _ := new(big.Rat).SetString(exact.FloatString(scale)) // half away from zero, as SQL rounds
		if whole, _, _ := strings.Cut(strings.TrimLeft(rounded.FloatString(scale), "-0"), "."); len(whole) > precision-scale {
			rounded = nil
		}
		for _, c := range []struct {
			Type
			want *big.Rat
		}{{Type{Kind: Decimal}, exact}, {Type{Kind: Decimal, Precision: precision, Scale: scale}, rounded}} {
			stored, ok := new(big.Rat).SetString(got(c.Type))
			if ok != (c.want != nil) || ok && stored.Cmp(c.want) != 0 {
				t.Fatalf("%s as decimal(%d,%d): got %s, want %v", text, c.Precision, c.Scale, got(c.Type), c.want)
			}
		}

		nearest, _ := exact.Float64()
		if v, _ := NewParser(Type{Kind: Float}, Reading{}).Parse(&Scratch{}, []byte(text), Bare); v.Float() != nearest {
			t.Fatalf("%s as a float: got %v, want %v", text, v.Float(), nearest)
		}
		shortest, _ := new(big.Rat).SetString(fmt.Sprint(nearest))
		survives := exact.IsInt() && exact.Num().IsInt64() || shortest.Cmp(exact) == 0
		if got := got(Type{Kind: Decimal, ViaFloat: true}); (got != "!range") != survives {
			t.Fatalf("%s where numbers are floats: got %s", text, got)
		}
	}
}

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		day := fmt.Sprintf("%04d-%02d-%02d", 2+random.IntN(9996)/100*100+[]int{98, 99, 2, 50}[random.IntN(4)], random.IntN(14), 25+random.IntN(8))
		want := day
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			want = "!type"
		}
		if got := readBack(Type{Kind: Date}, Reading{}, day, Bare); got != want {
			t.Fatalf("%s: got %s, want %s", day, got, want)
		}

		at := time.Unix(random.Int64N(2e11)-6e10, random.Int64N(1e9)).In(time.FixedZone("", (random.IntN(97)-48)*900))
		scale, unit := 3*random.IntN(4), time.Second
		for range scale {
			unit /= 10
		}
		want = at.Round(unit).UTC().Format("2006-01-02 15:04:05.999999999Z")
		if got := readBack(Type{Kind: Instant, Scale: scale}, Reading{}, at.Format(time.RFC3339Nano), Bare); got != want {
			t.Fatalf("%s to %d digits: got %s, want %s", at, scale, got, want)
		}
	}
}

func TestClockChanges(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for wall, want := range map[string]string{
		"2025-03-30 01:59:59": "2025-03-30 00:59:59Z", "2025-03-30 02:30:00": "!type", "2025-03-30 03:00:00": "2025-03-30 01:00:00Z",
		"2025-10-26 02:30:00": "2025-10-26 00:30:00Z", "2025-10-26 03:00:00": "2025-10-26 02:00:00Z",
	} {
		if got := readBack(Type{Kind: Instant}, Reading{Zone: berlin}, wall, Bare); got != want {
			t.Errorf("%s: got %s, want %s", wall, got, want)
		}
		if got := readBack(Type{Kind: Timestamp}, Reading{Zone: berlin}, wall, Bare); got != wall {
			t.Errorf("%s in a column without zone: got %s", wall, got)
		}
	}
}

func TestEdgesOfEachKind(t *testing.T) {
	text, texts, jsonb := Type{}, Type{Kind: Array, Elem: &Type{}}, Type{Kind: JSON, Parsed: true}
	for _, c := range []struct {
		Type
		text string
		form Form
		want string
	}{
		{text, "", Bare, "NULL"}, {text, "", Quoted, ""}, {text, " ", Bare, " "},
		{text, "a\x00", Bare, "!encoding"}, {text, "\xff", Bare, "!encoding"},
		{Type{Length: 2}, "éé", Bare, "éé"}, {Type{Length: 2}, "abc", Bare, "!length"},
		{Type{Kind: Int}, "", Quoted, "NULL"}, {Type{Kind: Int}, "", String, "!type"}, {Type{Kind: Int}, " 4.0 ", Bare, "4"},
		{Type{Kind: Int}, "-9223372036854775808", Bare, "-9223372036854775808"}, {Type{Kind: Int}, "9223372036854775808", Bare, "!range"},
		{Type{Kind: Float}, "NaN", Bare, "!type"}, {Type{Kind: Float, NonFinite: true}, "-inf", Bare, "-Infinity"},
		{Type{Kind: Float}, "1e-400", Bare, "!range"}, {Type{Kind: Float, Bits: 32}, "1e39", Bare, "!range"},
		{Type{Kind: Bool}, "Yes", Bare, "true"}, {Type{Kind: Bool}, "2", Bare, "!type"},
		{Type{Kind: Date}, "2025-01-01 00:00:01", Bare, "!type"}, {Type{Kind: Date}, "today", Bare, "!type"},
		{Type{Kind: Time}, "23:30:00-01:00", Bare, "00:30:00"}, {Type{Kind: Time}, "25:00", Bare, "!type"},
		{Type{Kind: Bytes}, `\x00ff`, Bare, `\x00ff`}, {Type{Kind: Bytes}, `\xz`, Bare, "!type"},
		{Type{Kind: UUID}, "{123E4567-E89B-12D3-A456-426614174000}", Bare, "123e4567-e89b-12d3-a456-426614174000"},
		{Type{Kind: UUID}, "123e4567-e89b-12d3-a456-42661417400g", Bare, "!type"},
		{Type{Kind: Enum, Labels: []string{"s"}}, "S", Bare, "!type"},
		{jsonb, `a"b`, String, `"a\"b"`}, {jsonb, `{"a":1,"a":2}`, Object, "!type"}, {jsonb, `["\u0000"]`, List, "!encoding"},
		{jsonb, `["\\u0000"]`, List, `["\\u0000"]`},
		{texts, `["a,b","NULL",null,""]`, List, `{"a,b","NULL",NULL,""}`}, {texts, `{a, NULL ,"c\"d"}`, Bare, `{"a",NULL,"c\"d"}`},
		{texts, `{a`, Bare, "!type"}, {Type{Kind: Array, Elem: &Type{Kind: Int}}, `[1,"x"]`, List, "!type"},
	} {
		if got := readBack(c.Type, Reading{}, c.text, c.form); got != c.want {
			t.Errorf("%q as %s: got %s, want %s", c.text, c.Kind, got, c.want)
		}
	}
}

func TestKeysAreEqualJustWhenNumbersAre(t *testing.T) {
	typ := Type{Kind: Decimal}
	key := func(text string) []byte {
		v, _ := NewParser(typ, Reading{}).Parse(&Scratch{}, []byte(text), Bare)
		return typ.AppendKey(nil, v)
	}
	texts := strings.Fields("0 -0 0.00 -0.0 1 1.0 01 1e0 10 10.0 1e1 100 0.1 0.10 .1 -1 -1.00")
	for _, a := range texts {
		for _, b := range texts {
			x, _ := new(big.Rat).SetString(a)
			y, _ := new(big.Rat).SetString(b)
			if bytes.Equal(key(a), key(b)) != (x.Cmp(y) == 0) {
				t.Errorf("the keys of %s and %s do not compare as the numbers do", a, b)
			}
		}
	}
}
