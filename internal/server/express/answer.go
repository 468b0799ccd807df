package express

import (
	"bytes"
	"cmp"
	"net"
	"net/http"
	"strconv"
	"time"
)

// answer is an http.ResponseWriter that keeps all until the handler has returned.
type answer struct {
	client    net.Conn
	writing   deadline
	header    http.Header
	status    int
	body, out bytes.Buffer
}

func (a *answer) Header() http.Header         { return a.header }
func (a *answer) WriteHeader(status int)      { a.status = status }
func (a *answer) Write(p []byte) (int, error) { return a.body.Write(p) }

// SetReadDeadline has nothing to limit, since the request is all here.
func (*answer) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline leaves that to send, since not every handler sets one.
func (*answer) SetWriteDeadline(time.Time) error { return nil }

// send writes the answer at once, and makes ready for the next.
func (a *answer) send(patience time.Duration, last bool) error {
	now := time.Now()
	_ = a.writing.move(now.Add(patience)) // the write meets any failure again
	status := cmp.Or(a.status, http.StatusOK)
	if delete(a.header, "Content-Length"); last {
		a.header.Set("Connection", "close")
	}
	head := strconv.AppendInt(append(a.out.AvailableBuffer(), "HTTP/1.1 "...), int64(status), 10)
	head = append(append(head, ' '), http.StatusText(status)...)
	head = now.UTC().AppendFormat(append(head, "\r\nDate: "...), http.TimeFormat)
	head = strconv.AppendInt(append(head, "\r\nContent-Length: "...), int64(a.body.Len()), 10)
	a.out.Write(append(head, "\r\n"...))
	_ = a.header.Write(&a.out) // a buffer takes all
	a.out.WriteString("\r\n")
	_, _ = a.body.WriteTo(&a.out)
	_, err := a.out.WriteTo(a.client)
	clear(a.header)
	a.status = 0
	return err
}
