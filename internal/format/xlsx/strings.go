package xlsx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/format/markup"
	"github.com/rowdock/rowdock/internal/spool"
)

const (
	stringsInMemory = 4 << 20 // bytes, before a file takes the rest
	blockSize       = 2 << 10 // in that file
)

// sharedStrings holds the texts that cells refer to by number.
type sharedStrings struct {
	count  int
	ends   []uint32 // of those in memory
	memory []byte

	file   *spool.File // each text after its length
	blocks []block
	loaded int // the block that is in buffer, counted from 1
	buffer []byte
}

// block is a run of texts in the file, so that memory holds no entry for each.
type block struct {
	first      int // text's number
	start, end int64
}

func (t *sharedStrings) read(w *workbook, maxRecord int) error {
	if w.parts[strings.ToLower(w.strings)] == nil {
		return nil
	}
	part, err := w.open(w.strings, math.MaxInt64)
	if err != nil {
		return err
	}
	var text []byte
	s := markup.NewScanner(part, maxRecord)
	for kind := s.Next(); kind != markup.Done; kind = s.Next() {
		if kind != markup.Start || !s.Is("si") {
			continue
		}
		if text, err = appendRuns(text[:0], s); err != nil {
			return err
		}
		if err := t.add(text); err != nil {
			return err
		}
	}
	if s.Err() != io.EOF {
		return s.Err()
	}
	return t.flush()
}

func (t *sharedStrings) add(text []byte) error {
	t.count++
	if t.blocks == nil && 4*len(t.ends)+len(t.memory)+len(text) <= stringsInMemory {
		t.memory = append(t.memory, text...)
		t.ends = append(t.ends, uint32(len(t.memory)))
		return nil
	}
	if len(t.buffer)+len(text) > blockSize {
		if err := t.flush(); err != nil {
			return err
		}
	}
	if len(t.buffer) == 0 {
		t.blocks = append(t.blocks, block{first: t.count - 1, start: t.file.Size()})
	}
	t.buffer = append(binary.AppendUvarint(t.buffer, uint64(len(text))), text...)
	return nil
}

// flush ends the last block.
func (t *sharedStrings) flush() (err error) {
	if len(t.buffer) == 0 {
		return nil
	}
	if t.file == nil {
		if t.file, err = spool.New(); err != nil {
			return err
		}
	}
	_, err = t.file.Write(t.buffer)
	t.blocks[len(t.blocks)-1].end, t.buffer = t.file.Size(), t.buffer[:0]
	return err
}

func (t *sharedStrings) appendText(dst, number []byte) ([]byte, error) {
	i, err := strconv.Atoi(string(bytes.TrimSpace(number)))
	switch {
	case err != nil || i < 0 || i >= t.count:
		return dst, errors.New("a cell refers to a text that the workbook does not have")
	case i >= len(t.ends):
		return t.appendFromFile(dst, i)
	case i == 0:
		return append(dst, t.memory[:t.ends[0]]...), nil
	}
	return append(dst, t.memory[t.ends[i-1]:t.ends[i]]...), nil
}

func (t *sharedStrings) appendFromFile(dst []byte, i int) ([]byte, error) {
	after := sort.Search(len(t.blocks), func(n int) bool { return t.blocks[n].first > i })
	b := t.blocks[after-1]
	if t.loaded != after {
		t.loaded, t.buffer = after, slices.Grow(t.buffer[:0], int(b.end-b.start))[:b.end-b.start]
		if _, err := t.file.ReadAt(t.buffer, b.start); err != nil {
			return dst, err
		}
	}
	for n, rest := b.first, t.buffer; ; n++ {
		length, size := binary.Uvarint(rest)
		if rest = rest[size:]; n == i {
			return append(dst, rest[:length]...), nil
		}
		rest = rest[length:]
	}
}
