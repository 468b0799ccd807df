package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/rowdock/rowdock/internal/record"
)

// leastRate is the fewest bytes a second at which a body may arrive, once client_timeout is used up.
const leastRate = 4 << 10

func (c *call) extendRead(received int) {
	patience := time.Duration(received/leastRate) * time.Second
	deadline := c.began.Add(c.config.ClientTimeout)
	if patience > 0 {
		deadline = deadline.Add(min(patience, time.Since(c.began)))
	}
	_ = http.NewResponseController(c.ResponseWriter).SetReadDeadline(deadline) // net/http's writers all can
}

// paced reads a request's body while it keeps coming.
type paced struct {
	call     *call
	received int
}

func (p *paced) Read(out []byte) (int, error) {
	if p.received > 0 {
		p.call.extendRead(p.received)
	}
	n, err := p.call.request.Body.Read(out)
	p.received += n
	return n, err
}

// body reads the whole request, and undoes its compression.
func (c *call) body() ([]byte, error) {
	raw, err := c.rawBody()
	if err != nil {
		return nil, err
	}
	return c.expand(raw)
}

func (c *call) rawBody() ([]byte, error) {
	if c.request.ContentLength > int64(c.config.MaxBody) {
		return nil, c.errTooLarge()
	}
	return c.readAll(&paced{call: c}, int(c.request.ContentLength))
}

func (c *call) expand(raw []byte) ([]byte, error) {
	switch coding := strings.ToLower(c.request.Header.Get("Content-Encoding")); {
	case coding == "gzip" || coding == "x-gzip" || coding == "" && bytes.HasPrefix(raw, []byte("\x1f\x8b\x08")):
		expanded, err := gzip.NewReader(bytes.NewReader(raw))
		if err != nil {
			return nil, badRequest.with("the body is not gzip, as Content-Encoding says: %v", err)
		}
		return c.readAll(expanded, -1)
	case coding != "" && coding != "identity":
		return nil, unsupported.with("Content-Encoding: give gzip, or none")
	}
	return raw, nil
}

func (c *call) errTooLarge() error {
	return tooLarge.with("the body is larger than %s; send it in parts, or have the operator raise max_body", record.Size(c.config.MaxBody))
}

// readAll takes memory only as bytes arrive, so that a claimed length costs nothing. length is -1 if it is not known.
func (c *call) readAll(r io.Reader, length int) (body []byte, err error) {
	most := c.config.MaxBody + 1 // one more shows the end
	if length >= 0 {
		most = length + 1
	}
	for {
		if len(body) == most {
			return nil, c.errTooLarge()
		} else if len(body) == cap(body) {
			size := nextSize(len(body), most)
			if err := c.hold(size - cap(body)); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size), body...)
		}
		n, err := r.Read(body[len(body):cap(body)])
		switch body = body[:len(body)+n]; {
		case err == nil:
		case errors.Is(err, io.EOF) && len(body) < most:
			return body, nil
		case errors.Is(err, io.EOF):
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, tooSlow.with("the body came too slowly, and nothing was written; send it again")
		default:
			return nil, badRequest.with("the body is not whole, and nothing was written: %v", err)
		}
	}
}

// nextSize counts its steps back from the most that can come, so that the last copy is a small one.
func nextSize(have, most int) int {
	const growth = 8
	if have == 0 {
		return min(most, smallBody)
	}
	size := most
	for size/growth > have {
		size /= growth
	}
	return size
}

// smallBody is never refused for want of memory, so that large bodies shut out neither small documents nor the operator.
const smallBody = 16 << 10

// hold takes more of the memory for bodies. Those whose signature is still to be
// checked have a quarter of it. One request alone always gets what it needs.
func (c *call) hold(more int) error {
	c.held += more
	over := func(total int64, limit int) bool {
		return total > int64(limit) && total > int64(c.held) && c.held > smallBody
	}
	full := over(c.queued.Add(int64(more)), c.config.MaxQueued)
	if c.source == nil && !c.isAdmin {
		c.heldUnverified += more
		full = over(c.unverified.Add(int64(more)), c.config.MaxQueued/4) || full
	}
	if full {
		return overloaded.with("too much is waiting to be written, and nothing was done; try again")
	}
	return nil
}

func (c *call) release() {
	if c.held > 0 {
		c.queued.Add(-int64(c.held))
	}
	if c.heldUnverified > 0 {
		c.unverified.Add(-int64(c.heldUnverified))
	}
}
