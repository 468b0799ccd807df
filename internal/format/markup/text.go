package markup

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/record"
)

// Local returns a name without its prefix.
func Local(name []byte) []byte {
	for i, char := range name {
		if char == ':' {
			return name[i+1:]
		}
	}
	return name
}

// Is reports whether the token's name, without its prefix, is the one given.
func (s *Scanner) Is(name string) bool { return string(Local(s.Name)) == name }

// Attribute cuts the first attribute off a start tag's Body. If there is none,
// name is nil, and rest is empty unless the Body is malformed.
func Attribute(body []byte) (name, text, rest []byte) {
	at := 0
	skipSpace := func() {
		for at < len(body) && body[at] <= ' ' {
			at++
		}
	}
	skipSpace()
	start := at
	for at < len(body) && body[at] > ' ' && body[at] != '=' {
		at++
	}
	name = body[start:at]
	if skipSpace(); len(name) == 0 || at == len(body) || body[at] != '=' {
		return nil, nil, body[start:]
	}
	at++
	if skipSpace(); at < len(body) && (body[at] == '"' || body[at] == '\'') {
		for end := at + 1; end < len(body); end++ {
			if body[end] == body[at] {
				return name, body[at+1 : end], body[end+1:]
			}
		}
	}
	return nil, nil, body[start:]
}

// Attribute returns the start tag's attribute of that local name, as written.
func (s *Scanner) Attribute(local string) []byte {
	for name, text, rest := Attribute(s.Body); name != nil; name, text, rest = Attribute(rest) {
		if string(Local(name)) == local {
			return text
		}
	}
	return nil
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

// AppendText appends what Text or CData, or an attribute's Text, stands for.
func AppendText(dst, text []byte, kind Kind) ([]byte, error) {
	from := 0
	for at := 0; at < len(text); at++ {
		switch char := text[at]; {
		case char == '\r':
			if dst, from = append(dst, text[from:at]...), at+1; from == len(text) || text[from] != '\n' {
				dst = append(dst, '\n')
			}
		case char == '&' && kind != CData:
			name, _, closed := bytes.Cut(text[at+1:], []byte(";"))
			r, known := reference(name)
			if !closed || !known {
				return dst, fmt.Errorf("%s is not one of XML's own entities; write the character itself, and an ampersand as &amp;",
					record.Quote(text[at:min(len(text), at+len(name)+2)]))
			}
			dst = utf8.AppendRune(append(dst, text[from:at]...), r)
			at += len(name) + 1
			from = at + 1
		}
	}
	return append(dst, text[from:]...), nil
}

func reference(name []byte) (r rune, known bool) {
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	if !numeric {
		r, known = entities[string(name)]
		return r, known
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(string(digits), base, 31)
	return rune(n), err == nil && utf8.ValidRune(rune(n))
}
