package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// skimmer passes over a footer or a page's header, to see that it holds all that its
// lengths claim. The library's decoder allocates by them first. Damage panics, as it does there.
type skimmer struct {
	in     *bufio.Reader
	memory int // about what decoding will take
}

// skim returns the length of the structure that a section starts with.
func (s *skimmer) skim(section *io.SectionReader) int64 {
	s.in.Reset(section)
	s.memory = 0
	s.value(thrift.STRUCT, 0)
	read, _ := section.Seek(0, io.SeekCurrent) // cannot fail
	return read - int64(s.in.Buffered())
}

var errSkim = errors.New("its footer or a page's header cannot be read")

func must[T byte | int | uint64](n T, err error) T {
	if err != nil {
		panic(errSkim)
	}
	return n
}

func (s *skimmer) number() uint64 { return must(binary.ReadUvarint(s.in)) }

func (s *skimmer) value(kind thrift.Type, depth int) {
	const maxDepth, largestStruct, largestOther = 32, 600, 32
	if depth > maxDepth {
		panic(errSkim)
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		must(s.in.Discard(1))
	case thrift.I16, thrift.I32, thrift.I64:
		s.number()
	case thrift.DOUBLE:
		must(s.in.Discard(8))
	case thrift.BINARY:
		must(s.in.Discard(int(s.number())))
	case thrift.LIST:
		head := must(s.in.ReadByte())
		n, element, size := uint64(head>>4), thrift.Type(head&15), largestOther
		if n == 15 {
			n = s.number()
		}
		if element == thrift.STRUCT {
			size = largestStruct
		}
		for range n {
			s.memory += size
			s.value(element, depth+1)
		}
	case thrift.STRUCT:
		for head := must(s.in.ReadByte()); head != 0; head = must(s.in.ReadByte()) {
			if head>>4 == 0 { // the field's number follows
				s.number()
			}
			if field := thrift.Type(head & 15); field > thrift.FALSE { // a truth is its own type
				s.value(field, depth+1)
			}
		}
	default: // Parquet has no sets or maps
		panic(errSkim)
	}
}
