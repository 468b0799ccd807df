package record

import (
	"errors"
	"io"
	"slices"
)

// ErrIdle is returned by a live stream that has waited long enough for more
// bytes. The batch then ends with the records it has.
var ErrIdle = errors.New("no input for now")

// ErrFull is returned by a Scan to end a batch that has records before its limit.
var ErrFull = errors.New("the batch is full")

// Scan adds the record at b.Data[at:] to b, or passes over bytes that hold
// none, and returns where to go on. It returns at itself if it needs more
// bytes, which it must not do when final says that there are no more.
type Scan func(b *Batch, at int, final bool) (next int, err error)

// Input reads a stream straight into batches, for formats that scan bytes.
type Input struct {
	r    io.Reader
	rest []byte // read, and not yet in any batch
	err  error  // reported once the records before it have been
}

// NewInput reads from r.
func NewInput(r io.Reader) *Input { return &Input{r: r} }

// readSize is small enough for the bytes to be scanned while still in cache.
// Reads grow to it from leastRead, so that a small input needs little memory.
const readSize, leastRead = 128 << 10, 4 << 10

// Read refills b with the records that scan finds.
func (in *Input) Read(b *Batch, limit Limit, scan Scan) error {
	b.Reset()
	b.Data = append(b.Data, in.rest...)
	at, idle := 0, false
	for len(b.Records) == 0 || len(b.Records) < limit.Records && at < limit.Bytes {
		if at < len(b.Data) {
			next, err := scan(b, at, in.err == io.EOF)
			if err != nil {
				if !errors.Is(err, ErrFull) {
					in.err, b.Data = err, b.Data[:at]
				}
				break
			}
			if next > at {
				at = next
				continue
			}
		}
		if in.err != nil || idle && len(b.Records) > 0 {
			break
		}
		if len(b.Records) == 0 && at > 0 { // what was passed over need not be kept
			b.Data, at = b.Data[:copy(b.Data, b.Data[at:])], 0
		}
		idle = in.fill(b, len(b.Data)-at, limit)
	}
	in.rest = append(in.rest[:0], b.Data[at:]...)
	b.Data = b.Data[:at]
	if len(b.Records) == 0 {
		return in.err
	}
	return nil
}

// fill reads more. A long unfinished record is doubled before it is scanned
// again, which keeps the scanning linear.
func (in *Input) fill(b *Batch, unfinished int, limit Limit) (idle bool) {
	size, least := min(readSize, max(leastRead, len(b.Data), cap(b.Data)-len(b.Data))), 1
	if unfinished > readSize {
		size, least = unfinished, unfinished
	}
	have := len(b.Data)
	if have >= leastRead { // not a small input: grow in two leaps rather than by many steps
		b.reserve(Limit{limit.Records, min(limit.Bytes, have*readSize/leastRead)})
	}
	b.Data = slices.Grow(b.Data, size)[:have+size]
	n := 0
	var err error
	for n < least && err == nil {
		var more int
		more, err = in.r.Read(b.Data[have+n:])
		n += more
	}
	b.Data = b.Data[:have+n]
	if errors.Is(err, ErrIdle) {
		return true
	}
	in.err = err
	return false
}

// reserve makes room for a full batch of records like those so far.
func (b *Batch) reserve(limit Limit) {
	have, records, bytes := len(b.Data), len(b.Records), limit.Bytes
	if records > 0 {
		size := max(1, int(b.Records[records-1].End)/records)
		expected := min(limit.Records, limit.Bytes/size)
		bytes = min(bytes, expected*(size+1))
		b.Records, b.Fields = roomFor(b.Records, expected), roomFor(b.Fields, expected*(len(b.Fields)/records))
		b.Decoded = roomFor(b.Decoded, expected*(len(b.Decoded)/records))
	}
	b.Data = roomFor(b.Data, max(have, bytes+2*readSize))
}

// roomFor returns s with room for n elements in all, and some to spare if it has to grow.
func roomFor[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s
	}
	return append(make([]T, 0, n+n/16), s...)
}
