package value

import "bytes"

// NewTypes are the types that can be asked for in place of a guess, by name.
var NewTypes = map[string]Type{
	"text": {Kind: Text}, "integer": {Kind: Int}, "decimal": {Kind: Decimal, ViaFloat: true}, "float": {Kind: Float}, "boolean": {Kind: Bool},
	"date": {Kind: Date}, "time": {Kind: Time, Scale: 6}, "timestamp": {Kind: Timestamp, Scale: 6}, "timestamptz": {Kind: Instant, Scale: 6},
	"uuid": {Kind: UUID}, "json": {Kind: JSON}, "bytes": {Kind: Bytes},
}

// guess finds the narrowest type that holds every field of a column unchanged.
type guess struct {
	ruledOut kinds
	seen     bool
	nested   bool
	untyped  bool
}

type kinds uint32

// modest stands among the kinds for a decimal that is not Vast.
const modest = Other + 1

func only(list ...Kind) (set kinds) {
	for _, k := range list {
		set |= 1 << k
	}
	return set
}

// note takes a field's form, and reports whether it has a value.
func (g *guess) note(text []byte, form Form) bool {
	if form == Nothing || form.Untyped() && len(text) == 0 {
		return false
	}
	g.seen = true
	g.nested = g.nested || form == Object || form == List
	g.untyped = g.untyped || form.Untyped()
	return true
}

// holders returns the kinds other than text that hold a field unchanged.
// Float stands for a decimal that a float64 can hold too.
func holders(text []byte, form Form) kinds {
	switch form {
	case Boolean:
		return only(Bool)
	case Binary:
		return only(Bytes)
	case Object, List:
		return 0
	case String:
	default:
		if n, ok := scanNumber(text); ok {
			return numberHolders(text, n, form)
		}
		if form == Number { // NaN or an infinity
			return only(Decimal)
		}
		if isWord(text, "true") || isWord(text, "false") {
			return only(Bool)
		}
	}

	var m moment
	switch _, _, isUUID := scanUUID(text); {
	case isUUID && !bytes.ContainsAny(text, "ABCDEF"):
		return only(UUID)
	case !m.scan(text):
		return 0
	}
	return m.holders()
}

func (m *moment) holders() kinds {
	switch {
	case m.nanos%1000 != 0:
		return 0
	case m.zoned:
		return only(Instant)
	case m.timed:
		return only(Timestamp)
	}
	return only(Date, Timestamp)
}

func numberHolders(text []byte, n number, form Form) kinds {
	// 00501, +4930123, "1." and 3E10 are more often codes than amounts.
	code := text[0] == '+' || text[len(text)-1] == '.' || len(n.whole) > 1 && n.whole[0] == '0' ||
		n.fraction == nil && bytes.ContainsAny(text, "eE") && !bytes.ContainsAny(text[1:], "+-")
	if code && form != Number || n.exponent > maxExponent || n.exponent < -maxExponent ||
		len(text) > maxFractionDigits-maxExponent {
		return 0
	}
	set := only(Decimal)
	if n.fitsFloat() {
		set |= only(Float)
	}
	if n.point() <= 35 && len(n.fraction)-n.exponent <= 30 {
		set |= only(modest)
	}
	if _, fault := n.int64(); fault == nil && n.plain && n.fraction == nil {
		set |= only(Int)
	}
	return set
}

// Type returns the type for a new column, without lengths or scales. ViaFloat
// is set on a Decimal all of whose values a float64 can hold.
func (g *guess) Type() Type {
	if g.nested && !g.untyped {
		return Type{Kind: JSON}
	}
	for _, k := range [...]Kind{Bool, Int, Decimal, Date, Timestamp, Instant, Time, UUID, Bytes} {
		if g.seen && g.ruledOut&only(k) == 0 {
			t := Type{Kind: k, ViaFloat: k == Decimal && g.ruledOut&only(Float) == 0, Vast: k == Decimal && g.ruledOut&only(modest) != 0}
			if k == Timestamp || k == Instant || k == Time {
				t.Scale = 6
			}
			return t
		}
	}
	return Type{Kind: Text}
}
