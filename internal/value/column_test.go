package value

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// nearly spoils a third of its texts by a byte, mostly one that lies beside a valid one.
func nearly(random *rand.Rand, text string) string {
	if text == "" || random.IntN(3) > 0 {
		return text
	}
	const neighbours = "/:09@G`gafAF-. TZ\x10\x19\xb0\xe1"
	at, n := random.IntN(len(text)), random.IntN(len(neighbours))
	before, other := text[:at], neighbours[n:n+1]
	return []string{before + other + text[at+1:], before + other + text[at:], before + text[at+1:]}[random.IntN(3)]
}

func anyUUID(random *rand.Rand) string {
	id := fmt.Sprintf([]string{"%016x%016x", "%016X%016X"}[random.IntN(2)], random.Uint64(), random.Uint64())
	return strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
}

func TestUUIDsAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		text := []byte(anyUUID(random))
		at := random.IntN(len(text))
		for char := range 256 {
			text[at] = byte(char)
			want, err := hex.DecodeString(strings.ReplaceAll(string(text), "-", ""))
			v, fault := NewParser(Type{Kind: UUID}, Reading{}).Parse(&Scratch{}, text, String)
			if valid := err == nil && len(want) == 16; valid != (fault == nil) || valid && string(v.Bytes()) != string(want) {
				t.Fatalf("%q: got %x, %v", text, v.Bytes(), fault)
			}
		}
	}
}

func TestAColumnIsParsedAsEachOfItsFieldsIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	oneOf := func(words ...string) func() string {
		return func() string { return words[random.IntN(len(words))] }
	}
	number := func() string { text, _ := anyNumber(random); return text }
	date := func() string {
		return fmt.Sprintf("%02d%s-%02d-%02d", random.IntN(25), oneOf("00", "04", "99")(), random.IntN(14), []int{0, 1, 28, 29, 30, 31, 32}[random.IntN(7)])
	}
	moment := func() string {
		return fmt.Sprintf("%s%s%02d:%02d:%02d%s", date(), oneOf(" ", "T")(), 20+random.IntN(6), 55+random.IntN(7), 55+random.IntN(7), oneOf("", "Z", "", "Z", ".5", "+01")())
	}
	truth, words := oneOf("true", "false", "TRUE", "0", "\x00true", "null"), oneOf("", " ", "abc", "abcd", "äöü", "1.50", "NA", "null")
	odd := func(v Value) *Fault { return []*Fault{nil, outOfRange}[v.Int()&1] }
	for _, c := range []struct {
		Type
		Reading
		text func() string
	}{
		{Type{Kind: Int}, Reading{}, number},
		{Type{Kind: Int, Bits: 16}, Reading{}, number},
		{Type{Kind: Int, Vet: odd}, Reading{}, number},
		{Type{Kind: Int}, Reading{Spelling: Spelling{Nulls: []string{"0"}}}, number},
		{Type{Kind: Decimal}, Reading{}, number},
		{Type{Kind: Decimal, Precision: 4, Scale: 2}, Reading{}, number},
		{Type{Kind: Decimal, Precision: 3, Scale: -1}, Reading{}, number},
		{Type{Kind: Decimal, ViaFloat: true}, Reading{}, number},
		{Type{Kind: Decimal}, Reading{Spelling: Spelling{Decimal: DecimalComma}}, number},
		{Type{Kind: Float}, Reading{}, number},
		{Type{Kind: Float, Bits: 32}, Reading{}, number},
		{Type{Kind: Bool}, Reading{}, truth},
		{Type{Kind: Int, Bits: 8, Truths: true}, Reading{}, truth},
		{Type{Kind: Date}, Reading{}, date},
		{Type{Kind: Timestamp}, Reading{}, moment},
		{Type{Kind: Instant}, Reading{Zone: time.FixedZone("", 3600)}, moment},
		{Type{Kind: UUID}, Reading{}, func() string { return anyUUID(random) }},
		{Type{Length: 3}, Reading{}, words},
		{Type{MaxBytes: 3, ViaFloat: true}, Reading{}, words},
	} {
		const rows, stride = 3000, 2
		p, refused, forms := NewParser(c.Type, c.Reading), map[int]bool{}, make([]Form, rows)
		column := Column{Cells: make([]Value, rows*stride), Stride: stride, Refuse: func(row int) { refused[row] = true }}
		var texts []string
		for row := range rows {
			start := len(column.Text)
			texts, forms[row] = append(texts, nearly(random, c.text())), []Form{Bare, Bare, Quoted, String, Nothing}[random.IntN(5)]
			column.Text = append(column.Text, texts[row]...)
			column.Cells[row*stride] = Unparsed(uint32(start), uint32(len(column.Text)), forms[row])
		}
		p.ParseColumn(&Scratch{Verified: true}, &column)
		for row, text := range texts {
			want, fault := p.Parse(&Scratch{Verified: true}, []byte(text), forms[row])
			got := column.Cells[row*stride]
			if refused[row] != (fault != nil) || fault == nil && (got.Present() != want.Present() || got.Absent() ||
				want.Present() && string(c.AppendText(nil, got)) != string(c.AppendText(nil, want))) {
				t.Fatalf("%q as %+v: got %v (refused: %t), want %v (%v)", text, c.Type, got, refused[row], want, fault)
			}
		}
	}
}
