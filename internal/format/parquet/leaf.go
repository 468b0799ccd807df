package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/rowdock/rowdock/internal/value"
)

// leaf reads one column's values.
type leaf struct {
	column *parquet.Column
	values parquet.ColumnChunkValueReader // nil at the end of a row group
	buffer [256]parquet.Value
	ready  []parquet.Value
	spell  speller
	form   value.Form // of a field that is the value's own bytes, or Nothing
}

// more invalidates the bytes of the values taken so far.
func (l *leaf) more() bool {
	if len(l.ready) == 0 && l.values != nil {
		n, err := l.values.ReadValues(l.buffer[:])
		if l.ready = l.buffer[:n]; n == 0 && err == io.EOF {
			err, l.values = l.values.Close(), nil
		}
		if err != nil && err != io.EOF {
			panic(err)
		}
	}
	return len(l.ready) > 0
}

func (l *leaf) peek() *parquet.Value {
	if len(l.ready) == 0 && !l.more() {
		panic("a column has fewer values than there are rows")
	}
	return &l.ready[0]
}

func (l *leaf) take() *parquet.Value {
	v := l.peek()
	l.ready = l.ready[1:]
	return v
}
