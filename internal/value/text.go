package value

import (
	"bytes"
	"encoding/hex"
	"unicode/utf8"
)

// Clean reports whether b is UTF-8 without NUL, as every text column needs.
func Clean(b []byte) bool { return checkText(b) == nil }

func checkText(b []byte) *Fault {
	switch {
	case !utf8.Valid(b):
		return notUTF8
	case bytes.IndexByte(b, 0) >= 0:
		return hasNUL
	}
	return nil
}

func (p *Parser) text(s *Scratch, text []byte, _ Form) (Value, *Fault) {
	if !s.Verified {
		if fault := checkText(text); fault != nil {
			return Value{}, fault
		}
	}
	t := &p.typ
	if t.Length > 0 && len(text) > t.Length && utf8.RuneCount(text) > t.Length ||
		t.MaxBytes > 0 && len(text) > t.MaxBytes {
		return Value{}, p.tooLong
	}
	if t.ViaFloat && changedByFloat(text) {
		return Value{}, losesDigits
	}
	return OfBytes(text), nil
}

func (p *Parser) textOrNumber(s *Scratch, text []byte, form Form) (Value, *Fault) {
	v, fault := p.text(s, text, form)
	if form == Number && fault == nil {
		if n, ok := scanNumber(text); ok && n.survivesFloat() {
			v.num = 1
		}
	}
	return v, fault
}

func (p *Parser) label(_ *Scratch, text []byte, _ Form) (Value, *Fault) {
	if !p.labels[string(text)] {
		return Value{}, notLabel
	}
	return OfBytes(text), nil
}

// bytes takes the field's own bytes, or hexadecimal after \x as databases export it.
func (p *Parser) bytes(s *Scratch, text []byte, form Form) (Value, *Fault) {
	v := OfBytes(text)
	if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok && form != Binary {
		buf, err := hex.AppendDecode(s.buf, digits)
		if err != nil {
			return Value{}, notHex
		}
		v = s.keep(buf)
	}
	if p.typ.MaxBytes > 0 && len(v.Bytes()) > p.typ.MaxBytes {
		return Value{}, p.tooLong
	}
	return v, nil
}

// uuidPairs holds where each byte's two digits start in the dashed spelling.
var uuidPairs = [16]uint8{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34}

var hexDigit = func() (table [256]uint8) {
	for c := range table {
		table[c] = 0xff
	}
	for i := range uint8(16) {
		table["0123456789abcdef"[i]], table["0123456789ABCDEF"[i]] = i, i
	}
	return table
}()

func (p *Parser) uuid(s *Scratch, text []byte, _ Form) (Value, *Fault) {
	if len(text) == 38 && text[0] == '{' && text[37] == '}' {
		text = text[1:37]
	}
	var id [16]byte
	if len(text) == 32 {
		if _, err := hex.Decode(id[:], text); err != nil {
			return Value{}, notUUID
		}
	} else if !scanUUID(&id, text) {
		return Value{}, notUUID
	}
	return s.keep(append(s.buf, id[:]...)), nil
}

func scanUUID(id *[16]byte, text []byte) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	var seen uint8
	for i, at := range &uuidPairs {
		high, low := hexDigit[text[at]], hexDigit[text[at+1]]
		id[i] = high<<4 | low
		seen |= high | low
	}
	return seen < 16
}
