package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/format/markup"
	"github.com/rowdock/rowdock/internal/spool"
)

// stringsInMemory is how many bytes of shared strings are kept before a file takes the rest.
const stringsInMemory = 4 << 20

// sharedStrings holds the texts that cells refer to by number.
type sharedStrings struct {
	ends   []uint32
	memory []byte
	file   *spool.File
}

func (t *sharedStrings) read(w *workbook, maxRecord int) error {
	if w.parts[strings.ToLower(w.strings)] == nil {
		return nil
	}
	part, err := w.open(w.strings, math.MaxUint32)
	if err != nil {
		return err
	}
	defer part.Close()
	var text []byte
	var size uint32
	overflow := bufio.NewWriter(nil) // keeps its first error for Flush
	s := markup.NewScanner(part, maxRecord)
	for kind := s.Next(); kind != markup.Done; kind = s.Next() {
		if kind != markup.Start || !s.Is("si") {
			continue
		}
		if text, err = appendRuns(text[:0], s); err != nil {
			return err
		}
		if t.file == nil && len(t.memory)+len(text) > stringsInMemory {
			if t.file, err = spool.New(); err != nil {
				return err
			}
			overflow.Reset(t.file)
		}
		if t.file == nil {
			t.memory = append(t.memory, text...)
		} else {
			_, _ = overflow.Write(text)
		}
		size += uint32(len(text))
		t.ends = append(t.ends, size)
	}
	if s.Err() != io.EOF {
		return s.Err()
	}
	return overflow.Flush()
}

func (t *sharedStrings) appendText(dst, number []byte) ([]byte, error) {
	i, err := strconv.Atoi(string(bytes.TrimSpace(number)))
	if err != nil || i < 0 || i >= len(t.ends) {
		return dst, errors.New("a cell refers to a text that the workbook does not have")
	}
	start, end := 0, int(t.ends[i])
	if i > 0 {
		start = int(t.ends[i-1])
	}
	if end <= len(t.memory) {
		return append(dst, t.memory[start:end]...), nil
	}
	have := len(dst)
	dst = slices.Grow(dst, end-start)[:have+end-start]
	_, err = t.file.ReadAt(dst[have:], int64(start-len(t.memory)))
	return dst, err
}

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
			dst, err = markup.AppendText(dst, s.Body, kind)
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
