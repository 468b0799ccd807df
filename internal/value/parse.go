package value

import (
	"fmt"
	"time"
)

// Reading says how a column's text is spelled.
type Reading struct {
	Zone *time.Location // of times without an offset; nil means UTC
	Spelling
}

// Parser converts the fields of one column. All that depends on the column
// alone is decided when it is made. It is safe for concurrent use.
type Parser struct {
	typ     Type
	reading Reading
	convert converter
	usual   usual // nil if there is no such spelling
	textual bool  // spaces and the empty string are values

	local    bool // a time without an offset is not in UTC
	min, max int64
	labels   map[string]bool
	elem     *Parser
	tooLong  *Fault
}

type converter func(p *Parser, s *Scratch, text []byte, form Form) (Value, *Fault)

// NewParser prepares the conversion of text to t.
func NewParser(t Type, r Reading) *Parser {
	p := &Parser{typ: t, reading: r, usual: usualOf(&t, &r), local: t.Kind == Instant && r.Zone != nil && r.Zone != time.UTC}
	switch t.Kind {
	case Text:
		p.convert, p.textual = (*Parser).text, true
	case Any:
		p.convert, p.textual = (*Parser).textOrNumber, true
	case Bytes:
		p.convert = (*Parser).bytes
	case Other:
		p.convert = (*Parser).text
	case Bool:
		p.convert = (*Parser).boolean
	case Int:
		p.convert = (*Parser).integer
		p.max = Future
		if t.Bits > 0 {
			p.max >>= 64 - t.Bits
		}
		p.min = -p.max - 1
	case Float:
		p.convert = (*Parser).float
	case Decimal:
		p.convert = (*Parser).decimal
	case Date:
		p.convert = (*Parser).date
	case Time:
		p.convert = (*Parser).timeOfDay
	case Timestamp, Instant:
		p.convert = (*Parser).timestamp
	case UUID:
		p.convert = (*Parser).uuid
	case JSON:
		p.convert = (*Parser).json
	case Enum:
		p.convert = (*Parser).label
		p.labels = make(map[string]bool, len(t.Labels))
		for _, label := range t.Labels {
			p.labels[label] = true
		}
	case Array:
		p.convert, p.elem = (*Parser).array, NewParser(*t.Elem, r)
	}
	if t.Numeric() && r.doubtsPoints() {
		p.convert = doubtingPoints(p.convert)
	}
	if t.Truths {
		p.convert = orTruth(p.convert)
	}
	if t.Vet != nil {
		p.convert = vetted(p.convert)
	}
	if r.Elements {
		p.convert = fromElements(p.convert)
	}
	if r.Nulls != nil {
		p.convert = withNulls(p.convert)
	}
	if t.Length > 0 {
		p.tooLong = &Fault{"length", fmt.Sprintf("is longer than %d characters", t.Length)}
	} else {
		p.tooLong = &Fault{"length", fmt.Sprintf("is longer than %d bytes", t.MaxBytes)}
	}
	return p
}

func orTruth(convert converter) converter {
	return func(p *Parser, s *Scratch, text []byte, form Form) (Value, *Fault) {
		if v, fault := p.boolean(s, text, form); fault == nil {
			return v, nil
		}
		return convert(p, s, text, form)
	}
}

func vetted(convert converter) converter {
	return func(p *Parser, s *Scratch, text []byte, form Form) (Value, *Fault) {
		v, fault := convert(p, s, text, form)
		if fault == nil && v.Present() {
			fault = p.typ.Vet(v)
		}
		return v, fault
	}
}

// Parse converts one field. The value may borrow from text and from s.
func (p *Parser) Parse(s *Scratch, text []byte, form Form) (Value, *Fault) {
	if form == Nothing {
		return Null, nil
	}
	if len(text) == 0 || !p.textual && (text[0] <= ' ' || text[len(text)-1] <= ' ') {
		if form.Untyped() && p.typ.Kind != Bytes && !p.labels[string(text)] {
			text = trim(text)
		}
		if len(text) == 0 && (form == Bare || form == Quoted && !p.textual) {
			return Null, nil
		}
	}
	return p.convert(p, s, text, form)
}

func trim(b []byte) []byte {
	for len(b) > 0 && (b[0] == ' ' || b[0] == '\t') {
		b = b[1:]
	}
	for len(b) > 0 && (b[len(b)-1] == ' ' || b[len(b)-1] == '\t') {
		b = b[:len(b)-1]
	}
	return b
}

// isWord reports whether b is the lower-case word in any letter case.
func isWord(b []byte, word string) bool {
	if len(b) != len(word) {
		return false
	}
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}

func (p *Parser) boolean(_ *Scratch, text []byte, _ Form) (Value, *Fault) {
	var lower [6]byte
	if len(text) > len(lower) {
		return Value{}, orMissing(text, notBool)
	}
	for i, c := range text {
		if lower[i] = c; 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	switch string(lower[:len(text)]) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "wahr", "vrai", "ja", "oui":
		return OfInt(1), nil
	case "false", "f", "no", "n", "off", "0", "0.0", "falsch", "faux", "nein", "non":
		return OfInt(0), nil
	}
	return Value{}, orMissing(text, notBool)
}
