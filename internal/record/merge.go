package record

import (
	"io"
	"slices"
)

// Merger gathers the records of small batches into one.
type Merger struct {
	Batch
	names   Names
	last    []string // the names of the batch that was added last
	numbers []int    // in names, plus one, for each of those
}

// Reset empties the batch and keeps its memory.
func (m *Merger) Reset() {
	m.Batch.Reset()
	m.names.Reset()
	m.last, m.numbers = m.last[:0], m.numbers[:0]
}

// Crowded reports whether there may be no room for another batch's names.
func (m *Merger) Crowded() bool { return m.names.Crowded() }

// Merge appends copies of b's records.
func (m *Merger) Merge(b *Batch) {
	data, decoded, fields := uint32(len(m.Data)), uint32(len(m.Decoded)), uint32(len(m.Fields))
	if !slices.Equal(m.last, b.Names) { // mostly they are the very same strings
		m.last, m.numbers = append(m.last[:0], b.Names...), append(m.numbers[:0], make([]int, len(b.Names))...)
	}
	m.Data, m.Fields, m.Records = doubled(m.Data, len(b.Data)+1), doubled(m.Fields, len(b.Fields)), doubled(m.Records, len(b.Records))
	for _, f := range b.Fields {
		if m.numbers[f.Name] == 0 {
			m.numbers[f.Name] = 1 + int(m.names.Number([]byte(b.Names[f.Name])))
		}
		shift := data
		if f.Decoded {
			shift = decoded
		}
		f.Start, f.End, f.Name = f.Start+shift, f.End+shift, uint16(m.numbers[f.Name]-1)
		m.Fields = append(m.Fields, f)
	}
	for _, r := range b.Records {
		m.Records = append(m.Records, Record{r.Line, r.Start + data, r.End + data, r.From + fields, r.To + fields, r.Fault})
	}
	// The space keeps two broken characters from passing for a whole one.
	m.Data, m.Decoded, m.Names = append(append(m.Data, b.Data...), ' '), append(m.Decoded, b.Decoded...), m.names.List
}

// doubled makes room for n more. Left to append, a large slice would be copied four times as often.
func doubled[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// Reader reads as the batch's records, without copying them.
func (b *Batch) Reader() Reader { return &once{b} }

type once struct{ batch *Batch }

func (*once) Header() []string { return nil }

func (o *once) Read(b *Batch, _ Limit) error {
	if o.batch == nil {
		return io.EOF
	}
	*b, o.batch = *o.batch, nil
	return nil
}
