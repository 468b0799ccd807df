package engine

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// keyReader reads one key from rows. Keys with equal bytes are equal to the
// database too; the reverse holds unless a column is Inexact.
type keyReader struct {
	rows      *document.Rows
	positions []int // nil if the rows lack a column
	integer   bool  // the key is one whole number, as most are
	seed      uint64
	a, b      []byte
}

func newKeyReader(rows *document.Rows, columns []*store.Column) *keyReader {
	k := &keyReader{rows: rows, seed: xxh3.HashString(store.Names(columns))}
	if positions, all := rows.Positions(columns); all {
		k.positions, k.integer = positions, len(columns) == 1 && columns[0].Type.Kind == value.Int
	}
	return k
}

// spell appends a row's key, and reports whether it has a whole one.
func (k *keyReader) spell(dst []byte, row int32) ([]byte, bool) {
	values := k.rows.Row(row)
	for _, at := range k.positions {
		if !values[at].Present() {
			return dst, false
		}
		dst = k.rows.Columns[at].Type.AppendKey(dst, values[at])
	}
	return dst, k.positions != nil
}

// rank is the key itself if that is a whole number, and otherwise a hash of it.
func (k *keyReader) rank(row int32) (rank int64, ok bool) {
	if k.integer {
		v := &k.rows.Row(row)[k.positions[0]]
		return v.Int(), v.Present()
	}
	k.a, ok = k.spell(k.a[:0], row)
	return int64(xxh3.Hash(k.a)), ok
}

func (k *keyReader) hashOf(rank int64) uint64 { return scatter(uint64(rank)) ^ k.seed }

func (k *keyReader) hash(row int32) (hash uint64, ok bool) {
	rank, ok := k.rank(row)
	return k.hashOf(rank), ok
}

// same settles what equal hashes suggest.
func (k *keyReader) same(row, other int32) bool {
	k.a, _ = k.spell(k.a[:0], row)
	k.b, _ = k.spell(k.b[:0], other)
	return bytes.Equal(k.a, k.b)
}

func inexact(columns []*store.Column) bool {
	return slices.ContainsFunc(columns, func(c *store.Column) bool { return c.Inexact })
}
