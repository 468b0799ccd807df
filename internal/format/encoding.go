package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rowdock/rowdock/internal/format/fixed"
)

// Encoding looks up a name as browsers know it, or as IANA does. It returns nil for UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	label := strings.ToLower(name)
	if known, ok := otherLabels[label]; ok {
		label = known
	}
	e, err := htmlindex.Get(label)
	if err != nil {
		e, _ = ianaindex.IANA.Encoding(label) // nil if unknown or not implemented
	}
	switch e {
	case nil, encoding.Replacement:
		return nil, fmt.Errorf("there is no encoding %q; some names are utf-8, windows-1252, utf-16le, shift_jis and cp037", name)
	case unicode.UTF8:
		return nil, nil
	}
	return e, nil
}

var otherLabels = map[string]string{
	"": "utf-8", "utf-8-sig": "utf-8", "latin-1": "latin1", "cp932": "shift_jis",
	"ebcdic": "cp037", "cp1047": "ibm1047", "cp1140": "ibm01140",
}

// marks are the byte-order marks, which win over a named encoding.
var marks = map[string]string{"\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"}

// takeMark passes over a byte-order mark, and returns its encoding or else the one that was named.
func takeMark(raw *bufio.Reader, named string) (string, error) {
	start, err := peek(raw, len("\xef\xbb\xbf"))
	for mark, name := range marks {
		if err == nil && bytes.HasPrefix(start, []byte(mark)) {
			_, err = raw.Discard(len(mark))
			return name, err
		}
	}
	return named, err
}

// strict refuses the replacement character that decoders put for invalid bytes.
type strict struct {
	transform.Transformer
	encoding encoding.Encoding
	name     string
	lines    int // that have been decoded
	err      error
}

func (s *strict) Transform(dst, src []byte, atEOF bool) (n, used int, err error) {
	if s.err != nil {
		return 0, 0, s.err
	}
	n, used, err = s.Transformer.Transform(dst, src, atEOF)
	valid, _, invalid := bytes.Cut(dst[:n], []byte("\ufffd"))
	if invalid { // unless the text itself holds that character
		if back, _ := s.encoding.NewEncoder().Bytes(dst[:n]); bytes.Equal(back, src[:used]) {
			valid, invalid = dst[:n], false
		}
	}
	if s.lines += bytes.Count(valid, []byte("\n")); invalid {
		s.err = fmt.Errorf("line %d: the text is not valid %s; mend it, or name the file's encoding with --encoding", s.lines+1, s.name)
		err = s.err
	}
	return len(valid), used, err
}

// layoutIn returns the layout as it applies to the text once that is decoded.
func layoutIn(layout fixed.Layout, name string) (fixed.Layout, error) {
	e, err := Encoding(name)
	_, singleByte := e.(*charmap.Charmap)
	switch {
	case layout.Fields == nil:
		return layout, errors.New("fixed-width records need a --layout")
	case singleByte:
		layout.Bytes = false
	case e != nil && layout.Bytes:
		return layout, fmt.Errorf("--widths bytes works with UTF-8 and encodings of one byte a character, not with %s", name)
	}
	return layout, err
}
