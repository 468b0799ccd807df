package record

import (
	"errors"
	"io"
)

// Builder fills batches for formats that make one record at a time.
type Builder struct {
	err error // reported once the records before it have been
}

// Read refills b by calling add, which adds at most one record.
func (u *Builder) Read(b *Batch, limit Limit, add func(*Batch) error) error {
	b.Reset()
	for u.err == nil && (len(b.Records) == 0 || len(b.Records) < limit.Records && len(b.Data) < limit.Bytes) {
		if u.err = add(b); errors.Is(u.err, ErrFull) {
			u.err = nil
			break
		}
	}
	if len(b.Records) == 0 {
		return u.err
	}
	b.DropFields()
	b.Data = b.Data[:b.Records[len(b.Records)-1].End]
	return nil
}

// Patient waits through ErrIdle, for readers that would take it for the end.
type Patient struct{ io.Reader }

func (p Patient) Read(out []byte) (n int, err error) {
	for n, err = p.Reader.Read(out); errors.Is(err, ErrIdle); n, err = p.Reader.Read(out) {
		if n > 0 {
			return n, nil
		}
	}
	return n, err
}
