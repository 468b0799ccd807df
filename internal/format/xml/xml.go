// Package xml reads repeated elements as records. Attributes and child
// elements are fields; a child with structure of its own is given as JSON.
package xml

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/format/markup"
	"github.com/rowdock/rowdock/internal/record"
)

// Root is the path at which a document's outermost element is the record.
const Root = "/*"

// Reader reads the elements at a path.
type Reader struct {
	scanner *markup.Scanner
	builder record.Builder
	tree    tree
	names   record.Names

	path     []string // local names; * is any
	anchored bool     // the path starts at the root
	guessed  bool     // so what lies beside the records was not meant to be left out
	around   []string // the open elements
	found    bool
}

// NewReader reads the records at path: names with slashes between them, from
// the root if it starts with one. Without a path, sample must show the records.
func NewReader(r io.Reader, sample []byte, path string, maxRecord int) (x *Reader, err error) {
	x = &Reader{scanner: markup.NewScanner(r, maxRecord), tree: tree{wide: map[childName]int{}}}
	x.anchored = path == "" || path[0] == '/' && !strings.HasPrefix(path, "//")
	if x.guessed = path == ""; x.guessed {
		x.path, err = findRecords(sample)
		return x, err
	}
	separator := "."
	if strings.Contains(path, "/") {
		separator = "/"
	}
	for name := range strings.SplitSeq(strings.Trim(path, "/"), separator) {
		x.path = append(x.path, string(markup.Local([]byte(name))))
	}
	return x, nil
}

// Header returns nil: each record names its own fields.
func (x *Reader) Header() []string { return nil }

// Notes says which elements were taken for records, unless that is plain.
func (x *Reader) Notes() []string {
	if !x.guessed || len(x.path) == 2 || len(x.path) == 0 {
		return nil
	}
	return []string{"the records are the elements at /" + strings.Join(x.path, "/") + "; --records names others"}
}

// Read refills b.
func (x *Reader) Read(b *record.Batch, limit record.Limit) error {
	x.names.Reset()
	err := x.builder.Read(b, limit, x.add)
	b.Names = x.names.List
	if err == io.EOF && !x.found && !x.guessed {
		return fmt.Errorf("the document has no element %q; give --records the name of the element that is one record", strings.Join(x.path, "/"))
	}
	return err
}

func (x *Reader) add(b *record.Batch) error {
	if x.names.Crowded() {
		return record.ErrFull
	}
	for s := x.scanner; ; {
		switch s.Next() {
		case markup.Done:
			return s.Err()
		case markup.End:
			x.around = x.around[:len(x.around)-1]
		case markup.Start:
			if x.isRecord() {
				return x.record(b, nil)
			}
			if depth := len(x.around); x.guessed && (depth >= len(x.path) || !s.Is(x.path[depth])) {
				return x.record(b, record.Unreadable("an element is not a record", "<%.60s> is not at /%s; name the records with --records",
					s.Name, strings.Join(x.path, "/")))
			}
			x.around = append(x.around, string(markup.Local(s.Name)))
		}
	}
}

func (x *Reader) isRecord() bool {
	last := len(x.path) - 1
	if last < 0 || len(x.around) < last || x.anchored && len(x.around) > last || x.path[last] != "*" && !x.scanner.Is(x.path[last]) {
		return false
	}
	return slices.EqualFunc(x.path[:last], x.around[len(x.around)-last:], func(want, name string) bool { return want == "*" || want == name })
}

// record adds the element that has just started.
func (x *Reader) record(b *record.Batch, fault *record.Fault) error {
	s := x.scanner
	line := s.Line()
	s.Mark()
	if x.tree.read(s); s.Err() != nil {
		return s.Err()
	}
	start := len(b.Data)
	b.Data = append(b.Data, s.Marked()...)
	if fault == nil {
		fault = x.tree.addFields(b, &x.names)
	}
	if fault != nil {
		b.DropFields()
	}
	b.Add(line, start, len(b.Data), fault)
	x.found = true
	return nil
}
