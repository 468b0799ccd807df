package express

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"maps"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"golang.org/x/net/http/httpguts"
)

// A request is taken if it is no larger than this, and its end follows its start within a moment.
const (
	maxRequest = 16 << 10
	moment     = 100 * time.Millisecond
)

// conn is a connection, for as long as it is served here.
type conn struct {
	*Listener
	answer
	in      *bufio.Reader
	reading deadline

	// A request is parsed from a copy, so that the server can still have all of it.
	peeked  bytes.Reader
	parser  *bufio.Reader
	last    head
	content content
}

func (l *Listener) serve(client net.Conn) {
	var rest net.Conn
	defer func() {
		if cause := recover(); cause != nil {
			l.server.ErrorLog.Printf("panic serving %v: %v\n%s", client.RemoteAddr(), cause, debug.Stack())
		}
		if rest == nil || !l.hand(accepted{conn: rest}) {
			_ = client.Close()
		}
	}()
	defer context.AfterFunc(l.closing, func() { _ = client.SetReadDeadline(time.Now()) })()

	if secure, ok := client.(*tls.Conn); ok {
		_ = client.SetDeadline(time.Now().Add(l.server.ReadHeaderTimeout))
		// The server meets a failure again, and tells the client and the log.
		if secure.HandshakeContext(l.closing) != nil || secure.ConnectionState().NegotiatedProtocol == "h2" {
			rest = client
			return
		}
	}
	c := &conn{
		Listener: l, in: bufio.NewReaderSize(client, maxRequest), reading: deadline{set: client.SetReadDeadline}, parser: bufio.NewReader(nil),
		answer: answer{client: client, writing: deadline{set: client.SetWriteDeadline}, header: http.Header{}},
	}
	rest = c.serve()
}

// serve answers requests until the connection ends, or until it returns that for the server to go on with.
func (c *conn) serve() net.Conn {
	for patience := c.server.ReadHeaderTimeout; c.await(patience); patience = c.server.IdleTimeout {
		request, size := c.next()
		if request == nil {
			unread, _ := c.in.Peek(c.in.Buffered())
			_ = c.client.SetDeadline(time.Time{})
			return resumed{c.client, io.MultiReader(bytes.NewReader(unread), c.client)}
		}
		c.server.Handler.ServeHTTP(&c.answer, request)
		if _, _ = c.in.Discard(size); c.send(c.server.ReadHeaderTimeout, c.closing.Err() != nil) != nil {
			break
		}
	}
	return nil
}

// await reports whether another request has begun to arrive.
func (c *conn) await(patience time.Duration) bool {
	if c.reading.move(time.Now().Add(patience)) != nil || c.closing.Err() != nil {
		return false
	}
	for range len(endOfHead) + 1 { // as net/http does, it overlooks the line ends that old clients put after a body
		first, err := c.in.Peek(1)
		if err != nil || first[0] != '\r' && first[0] != '\n' {
			return err == nil
		}
		_, _ = c.in.Discard(1)
	}
	return false
}

var endOfHead = []byte("\r\n\r\n")

// next returns the next request and its size, without consuming it; or nil if it is not for here.
func (c *conn) next() (request *http.Request, size int) {
	for waited := false; ; waited = true {
		arrived, _ := c.in.Peek(c.in.Buffered())
		if n := min(len(arrived), len(c.start)); !bytes.Equal(arrived[:n], c.start[:n]) {
			return nil, 0
		}
		if size = len(arrived) + 1; bytes.Contains(arrived, endOfHead) {
			if request, size = c.read(arrived); request == nil || size <= len(arrived) {
				return request, size
			}
		}
		if !waited {
			_ = c.reading.move(time.Now().Add(moment))
		}
		if _, err := c.in.Peek(size); err != nil {
			return nil, 0
		}
	}
}

// read returns the request whose head has arrived, with as much of its body, and the size of both.
func (c *conn) read(arrived []byte) (r *http.Request, size int) {
	if r, size = c.last.amend(arrived); r == nil {
		r, size = c.parse(arrived)
	}
	if r == nil || r.ContentLength > maxRequest {
		return nil, 0
	}
	end := size + int(r.ContentLength)
	c.content.Reset(arrived[size:min(end, len(arrived))])
	own := *r // for the handler to change
	own.Header, own.Body = maps.Clone(r.Header), &c.content
	return &own, end
}

type content struct{ bytes.Reader }

func (*content) Close() error { return nil }

// parse reads a head, and leaves to the server all that it would refuse or treat apart.
func (c *conn) parse(arrived []byte) (r *http.Request, size int) {
	c.peeked.Reset(arrived)
	c.parser.Reset(&c.peeked)
	r, err := http.ReadRequest(c.parser)
	if err != nil || r.Proto != "HTTP/1.1" || r.Close || r.TransferEncoding != nil || r.Host == "" || !httpguts.ValidHostHeader(r.Host) {
		return nil, 0
	}
	for name := range r.Header {
		if name == "Expect" || !httpguts.ValidHeaderFieldName(name) {
			return nil, 0
		}
	}
	size = len(arrived) - c.peeked.Len() - c.parser.Buffered()
	c.last.keep(r, arrived[:size])
	return r, size
}

// resumed is a connection that starts with bytes already read from it.
type resumed struct {
	net.Conn
	in io.Reader
}

func (r resumed) Read(p []byte) (int, error) { return r.in.Read(p) }
