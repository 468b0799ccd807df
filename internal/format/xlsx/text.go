package xlsx

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/format/markup"
	"github.com/rowdock/rowdock/internal/record"
)

// appendRuns appends the text of the element that has just started, without its phonetic hints.
func appendRuns(dst []byte, s *markup.Scanner) (_ []byte, err error) {
	start := len(dst)
	for depth := s.Depth(); s.Depth() >= depth && err == nil; {
		switch kind := s.Next(); {
		case kind == markup.Done:
			return dst, s.Err()
		case kind == markup.Start && s.Is("t"):
			dst, err = appendContent(dst, s)
		case kind == markup.Start && !s.Is("r"):
			s.Skip()
		}
	}
	return unescape(dst, start), err
}

// appendContent appends the text of the simple element that has just started.
func appendContent(dst []byte, s *markup.Scanner) (_ []byte, err error) {
	for err == nil {
		switch kind := s.Next(); kind {
		case markup.Text, markup.CData:
			// A row may have reached the limit before its last cell, and is then only a reject.
			if dst, err = markup.AppendText(dst, s.Body, kind); len(dst) > 2*s.Limit() {
				err = fmt.Errorf("a cell is longer than %s", record.Size(s.Limit()))
			}
		case markup.Start:
			s.Skip()
		default:
			return dst, s.Err()
		}
	}
	return dst, err
}

// unescape undoes, in text[start:], the _x000D_ with which workbooks write what XML cannot hold.
func unescape(text []byte, start int) []byte {
	if !bytes.Contains(text[start:], []byte("_x")) {
		return text
	}
	out := text[:start]
	for rest := text[start:]; len(rest) > 0; {
		if len(rest) >= 7 && rest[0] == '_' && rest[1] == 'x' && rest[6] == '_' {
			if n, err := strconv.ParseUint(string(rest[2:6]), 16, 16); err == nil && !utf16.IsSurrogate(rune(n)) {
				out, rest = utf8.AppendRune(out, rune(n)), rest[7:]
				continue
			}
		}
		out, rest = append(out, rest[0]), rest[1:]
	}
	return out
}
