package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"github.com/rowdock/rowdock/internal/record"
)

// sampleSize is how much of a text decides its format and layout.
const sampleSize = 256 << 10

// text is an input as UTF-8, whose start can be looked at before it is read.
type text struct {
	start    []byte
	complete bool // start is all of it
	decoded  bool // from another encoding
	rest     io.Reader
}

// newText leaves UTF-8 unchecked: a bad byte then costs one record, and its reject keeps the byte.
func newText(raw io.Reader, name string) (*text, error) {
	e, err := Encoding(name)
	if e == nil {
		return &text{rest: raw}, err
	}
	// bufio passes large reads through, and gives small ones room for a character.
	return &text{rest: bufio.NewReaderSize(&transformed{r: raw, t: &strict{Transformer: e.NewDecoder(), encoding: e, name: name}}, 64), decoded: true}, nil
}

// sample extends start to size, or to what a live stream has sent once that is more than a header.
func (t *text) sample(size int) error {
	buffer, had := bytes.NewBuffer(t.start), len(t.start)
	for {
		_, err := io.CopyN(buffer, t.rest, int64(size-buffer.Len()))
		t.start, t.complete = buffer.Bytes(), err == io.EOF
		switch {
		case err == nil || t.complete:
			return nil
		case !errors.Is(err, record.ErrIdle):
			return err
		case len(t.start) > had && (bytes.Count(t.start, []byte("\n")) > 1 || bytes.HasSuffix(t.start, []byte("}\n"))):
			return nil
		}
	}
}

func (t *text) Read(out []byte) (int, error) {
	if len(t.start) == 0 {
		return t.rest.Read(out)
	}
	n := copy(out, t.start)
	t.start = t.start[n:]
	return n, nil
}

// transformed is like transform.Reader, but decodes straight into the
// caller's buffer, and goes on after record.ErrIdle.
type transformed struct {
	r       io.Reader
	t       transform.Transformer
	buffer  []byte
	pending []byte
	err     error
}

func (d *transformed) Read(out []byte) (int, error) {
	for {
		n, used, err := d.t.Transform(out, d.pending, d.err == io.EOF)
		d.pending = d.pending[used:]
		switch {
		case n > 0:
			return n, nil
		case err != nil && (!errors.Is(err, transform.ErrShortSrc) || d.err == io.EOF):
			return 0, err
		case errors.Is(d.err, record.ErrIdle):
			d.err = nil
			return 0, record.ErrIdle
		case d.err != nil:
			return 0, d.err
		}
		if size := min(max(len(out), 4<<10), 128<<10); len(d.buffer) < size { // a reject's few bytes need little
			d.buffer = make([]byte, size)
		}
		kept := copy(d.buffer, d.pending)
		n, d.err = d.r.Read(d.buffer[kept:])
		d.pending = d.buffer[:kept+n]
	}
}
