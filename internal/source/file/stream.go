package file

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/spool"
)

// stream lets a pipe be read more than once, by keeping what all passes but
// the last have read in a temporary file. It also makes reads interruptible.
type stream struct {
	chunks  <-chan chunk
	current chunk
	spool   *spool.File

	last     bool          // keep nothing more
	spent    bool          // bytes were read and not kept
	patience time.Duration // from a batch's first bytes to record.ErrIdle; 0 waits for ever
	deadline time.Time
}

type chunk struct {
	data []byte
	err  error
}

func newStream(r io.Reader) *stream {
	const ahead = 4
	chunks := make(chan chunk, ahead)
	go func() {
		// Besides those waiting, one buffer is being filled and one emptied.
		var buffers [ahead + 2][64 << 10]byte
		for i := 0; ; i++ {
			buffer := buffers[i%len(buffers)][:]
			n, err := r.Read(buffer)
			if chunks <- (chunk{buffer[:n], err}); err != nil {
				return
			}
		}
	}()
	return &stream{chunks: chunks}
}

// samplePatience is how long a pass waits for more of the lines that show a text's layout.
const samplePatience = 500 * time.Millisecond

func (s *stream) rewind(ctx context.Context) (io.Reader, error) {
	if s.spent {
		return nil, errors.New("a stream cannot be read again; run the same command again")
	}
	s.last, s.patience, s.deadline = false, samplePatience, time.Time{}
	return &streamPass{stream: s, ctx: ctx}, nil
}

// keptAnyway lets a load start again if its first batches show that it needs a pass over the input.
const keptAnyway = 8 << 20

func (s *stream) keep(data []byte) (err error) {
	if s.last && s.spool.Size() >= keptAnyway {
		s.spent = true
		return nil
	}
	if s.spool == nil {
		if s.spool, err = spool.New(); err != nil {
			return err
		}
	}
	_, err = s.spool.Write(data)
	return err
}

type streamPass struct {
	*stream
	ctx context.Context
	at  int64
}

func (p *streamPass) Read(out []byte) (int, error) {
	if kept := p.spool.Size(); p.at < kept {
		n, err := p.spool.ReadAt(out[:min(int64(len(out)), kept-p.at)], p.at)
		p.at += int64(n)
		p.startClock()
		return n, err
	}
	if len(p.current.data) == 0 {
		if err := p.await(); err != nil {
			return 0, err
		}
	}
	n := copy(out, p.current.data)
	p.current.data = p.current.data[n:]
	p.at += int64(n)
	p.startClock()
	if err := p.keep(out[:n]); err != nil {
		return 0, err
	}
	return n, nil
}

func (p *streamPass) startClock() {
	if p.deadline.IsZero() {
		p.deadline = time.Now().Add(p.patience)
	}
}

func (p *streamPass) await() error {
	if p.current.err != nil {
		return p.current.err
	}
	var timeout <-chan time.Time
	if p.patience > 0 {
		p.startClock()
		timeout = time.After(time.Until(p.deadline))
	}
	select {
	case p.current = <-p.chunks:
		return nil
	case <-timeout:
		p.deadline = time.Time{}
		return record.ErrIdle
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}
