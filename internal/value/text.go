package value

import (
	"bytes"
	"encoding/hex"
	"unicode/utf8"

	simd "github.com/segmentio/asm/utf8"
)

// Clean reports whether b is UTF-8 without NUL, as every text column needs.
func Clean(b []byte) bool { return checkText(b) == nil }

func checkText(b []byte) *Fault {
	switch {
	case !simd.Valid(b):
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
			v.num |= numberFlag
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

func (p *Parser) uuid(s *Scratch, text []byte, _ Form) (Value, *Fault) {
	if len(text) == 38 && text[0] == '{' && text[37] == '}' {
		text = text[1:37]
	}
	if first, second, ok := scanUUID(text); ok {
		return s.keepWords(first, second), nil
	}
	buf, err := hex.AppendDecode(s.buf, text)
	if err != nil || len(text) != 32 {
		return Value{}, notUUID
	}
	return s.keep(buf), nil
}
