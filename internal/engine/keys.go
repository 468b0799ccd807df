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

// identifier gives rows whose keys the database finds equal one number. Now and then others share one too.
type identifier func(row int32) (id uint64, whole bool)

// identifier returns nil if the picked rows are best taken one at a time.
func (a *applier) identifier(rows *document.Rows, pick []int32) (identifier, error) {
	if len(pick) == 1 || inexact(rows.Plan.Key) && a.Dialect.Embedded {
		return nil, nil
	}
	key := newKeyReader(rows, rows.Plan.Key)
	if !inexact(rows.Plan.Key) {
		return key.hash, nil
	}
	result, err := a.run(rows, &store.Statement{Verb: store.Group, Pick: pick, Key: key.positions})
	first := map[int32]int32{}
	for _, hit := range result.Hits {
		first[hit.Row] = hit.Mark - hit.Row
	}
	return func(row int32) (uint64, bool) {
		_, whole := key.hash(row)
		return scatter(uint64(row + first[row])), whole
	}, err
}
