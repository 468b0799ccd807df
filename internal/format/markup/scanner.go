// Package markup cuts XML into tags and text without allocating, which
// encoding/xml cannot do at a loader's speed. It reads no DTD, so it opens no
// other file and expands no entity but XML's own.
package markup

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
)

// Kind is a kind of token.
type Kind uint8

// The kinds. An empty element gives a Start and an End.
const (
	Done Kind = iota // see Err
	Start
	End
	Text
	CData
)

// maxDepth is how deep elements may nest.
const maxDepth = 256

// byteOrderMark starts each part of a workbook that .NET has written.
var byteOrderMark = []byte("\ufeff")

// Scanner reads tokens, whose bytes last until the next one is read.
type Scanner struct {
	Name []byte // of a tag, with its prefix
	Body []byte // a start tag's attributes, or text, as written

	r        io.Reader
	buffer   []byte
	start    int // of the token
	at       int // after it
	mark     int // from which bytes are kept, or -1
	limit    int
	ended    bool
	err      error
	declared bool // a declaration or a comment has come, so a root must too
	empty    bool // the End of the last Start comes next

	open    []byte // the names of the open elements; nil before the root
	lengths []int

	line    int64 // of buffer[counted]
	counted int
}

// NewScanner reads from r. No token, nor all since a Mark, may be longer than limit.
func NewScanner(r io.Reader, limit int) *Scanner {
	return &Scanner{r: record.Patient{Reader: r}, mark: -1, limit: limit, line: 1}
}

// Err returns why Next returned Done: io.EOF at the end of a whole document.
func (s *Scanner) Err() error { return s.err }

// Limit returns the length of the longest token.
func (s *Scanner) Limit() int { return s.limit }

// Depth counts the open elements.
func (s *Scanner) Depth() int { return len(s.lengths) }

// Line returns the line on which the token starts.
func (s *Scanner) Line() int64 {
	s.line += int64(bytes.Count(s.buffer[s.counted:s.start], []byte("\n")))
	s.counted = s.start
	return s.line
}

// Mark keeps the bytes from the start of this token on.
func (s *Scanner) Mark() { s.mark = s.start }

// Marked returns the bytes from the mark to the end of this token, and drops the mark.
func (s *Scanner) Marked() (kept []byte) {
	kept, s.mark = s.buffer[s.mark:s.at], -1
	return kept
}

// Next reads a token. It passes over comments and declarations.
func (s *Scanner) Next() Kind {
	if s.empty {
		s.empty = false
		return s.close()
	}
	for s.err == nil {
		s.start = s.at
		kind, size := s.cut(s.buffer[s.at:])
		if s.at += size; size == 0 {
			s.fill()
		} else if kind != Done {
			return kind
		} else {
			s.declared = true
		}
	}
	return Done
}

// Skip passes over the rest of the element that has just started.
func (s *Scanner) Skip() {
	for depth := s.Depth(); s.Depth() >= depth; {
		if s.Next() == Done {
			return
		}
	}
}

func (s *Scanner) fail(format string, args ...any) Kind {
	s.err = fmt.Errorf("line %d: "+format, append([]any{s.Line()}, args...)...)
	return Done
}

// cut returns the token that data starts with: of size 0 if it is not whole, and Done if it means nothing.
func (s *Scanner) cut(data []byte) (kind Kind, size int) {
	switch {
	case len(data) > 0 && data[0] != '<':
		if size = bytes.IndexByte(data, '<'); size < 0 && s.ended {
			size = len(data)
		} else if size < 0 {
			return Done, 0
		}
		if s.Body = data[:size]; s.Depth() == 0 && len(bytes.TrimSpace(bytes.TrimPrefix(s.Body, byteOrderMark))) > 0 {
			return s.fail("not valid XML: %s is outside any element", record.Quote(bytes.TrimSpace(s.Body))), size
		}
		return Text, size
	case len(data) < 3:
		return Done, 0
	case data[1] == '/':
		if size = bytes.IndexByte(data, '>') + 1; size == 0 {
			return Done, 0
		}
		s.Name = data[2 : size-1]
		for len(s.Name) > 0 && s.Name[len(s.Name)-1] <= ' ' {
			s.Name = s.Name[:len(s.Name)-1]
		}
		return s.close(), size
	case data[1] == '?':
		return Done, through(data, 2, "?>")
	case data[1] != '!':
		return s.cutStart(data)
	case len(data) < len("<![CDATA[") && !s.ended:
		return Done, 0
	case bytes.HasPrefix(data, []byte("<!--")):
		return Done, through(data, 4, "-->")
	case bytes.HasPrefix(data, []byte("<![CDATA[")):
		if size = through(data, 9, "]]>"); size > 0 {
			s.Body = data[9 : size-3]
		}
		return CData, size
	}
	return Done, declarationEnd(data)
}

func through(data []byte, from int, end string) int {
	if i := bytes.Index(data[from:], []byte(end)); i >= 0 {
		return from + i + len(end)
	}
	return 0
}

// declarationEnd passes over a DOCTYPE and those within it.
func declarationEnd(data []byte) int {
	depth := 0
	for at := 0; at < len(data); {
		next := at + 1
		switch char := data[at]; {
		case bytes.HasPrefix(data[at:], []byte("<!--")):
			next = through(data, at+4, "-->")
		case char == '"' || char == '\'':
			next = through(data, at+1, string(char))
		case char == '<':
			depth++
		case char == '>':
			if depth--; depth == 0 {
				return next
			}
		}
		if at = next; at == 0 {
			break
		}
	}
	return 0
}

func (s *Scanner) cutStart(data []byte) (kind Kind, size int) {
	at := 1
	for at < len(data) && data[at] > ' ' && data[at] != '>' && data[at] != '/' && data[at] != '<' {
		at++
	}
	name := at
	for quote := byte(0); at < len(data) && data[at] != '<' && (quote != 0 || data[at] != '>'); at++ {
		if char := data[at]; char == quote {
			quote = 0
		} else if quote == 0 && (char == '"' || char == '\'') {
			quote = char
		}
	}
	switch {
	case at == len(data):
		return Done, 0
	case name == 1 || data[at] == '<':
		return s.fail("not valid XML: %s is no tag; write a < in text as &lt;", record.Quote(data[:at+1])), at
	case s.Depth() == maxDepth:
		return s.fail("elements are nested more than %d deep, which is the limit", maxDepth), at
	}
	s.Name, s.Body = data[1:name], data[name:at]
	if s.empty = data[at-1] == '/'; s.empty {
		s.Body = s.Body[:len(s.Body)-1]
	}
	s.lengths, s.open = append(s.lengths, len(s.open)), append(s.open, s.Name...)
	return Start, at + 1
}

func (s *Scanner) innermost() []byte { return s.open[s.lengths[len(s.lengths)-1]:] }

func (s *Scanner) close() Kind {
	if s.Depth() == 0 {
		return s.fail("not valid XML: </%.60s> closes nothing", s.Name)
	}
	if !bytes.Equal(s.innermost(), s.Name) {
		return s.fail("not valid XML: </%.60s> comes where <%.60s> should be closed", s.Name, s.innermost())
	}
	s.open, s.lengths = s.open[:len(s.open)-len(s.Name)], s.lengths[:len(s.lengths)-1]
	return End
}

// fill reads more, at least doubling a long token so that scanning stays linear.
func (s *Scanner) fill() {
	keep := s.at
	if s.mark >= 0 {
		keep = s.mark
	}
	switch {
	case s.ended && (s.at < len(s.buffer) || s.Depth() > 0 || s.declared && s.open == nil):
		s.fail("the XML ends before it is complete; fetch or export the file again")
		return
	case s.ended:
		s.err = io.EOF
		return
	case len(s.buffer)-keep > s.limit:
		s.fail("the element is longer than %s; if it holds the records, name them with --records, or else raise --max-record-size", record.Size(s.limit))
		return
	}
	s.Line()
	have := copy(s.buffer, s.buffer[keep:])
	s.at, s.start, s.counted, s.mark = s.at-keep, s.at-keep, s.at-keep, min(s.mark, 0)
	s.buffer = slices.Grow(s.buffer[:have], max(have, min(1<<10+cap(s.buffer), 128<<10))) // a small message takes little
	var err error
	for err == nil && len(s.buffer) <= 2*have && len(s.buffer) < cap(s.buffer) {
		var n int
		n, err = s.r.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		s.buffer = s.buffer[:len(s.buffer)+n]
	}
	if s.ended = err == io.EOF; !s.ended {
		s.err = err
	}
}
