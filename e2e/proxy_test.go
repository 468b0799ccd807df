package e2e

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/testdb"
)

// listen serves connections on a loopback port until the test ends, and returns its address.
func listen(t testdb.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() {
		for {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(c)
		}
	}()
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

// A message is one message of PostgreSQL's protocol: a type, a length and a body.
type message []byte

var commitStatement = regexp.MustCompile(`(?i)(^|[;\x00])\s*commit\s*(;|\x00)`)

func anyMessage(message) bool { return true }

func isCommit(m message) bool { return (m[0] == 'Q' || m[0] == 'P') && commitStatement.Match(m[5:]) }

func isCommitReply(m message) bool { return m[0] == 'C' && string(m[5:]) == "COMMIT\x00" }

// A fault cuts a connection at some message, which the other end then does not get.
type fault struct {
	request, reply func(message) bool // the messages at which it can happen
	// late delivers the request after all, once the client has had time to ask the ledger what became of it.
	late bool
}

// A proxy stands between rowdock and the test's PostgreSQL server, and lets a fault happen once.
type proxy struct {
	fault
	server    string
	countdown atomic.Int64
	pending   sync.WaitGroup // late requests
}

// interpose routes rowdock through a proxy that strikes at the n-th chance.
func (r *rig) interpose(f fault, n int) *proxy {
	r.t.Helper()
	p := &proxy{fault: f}
	p.countdown.Store(int64(n))
	r.editURL(func(u *url.URL) {
		p.server = u.Host
		params := u.Query()
		params.Set("sslmode", "disable") // the proxy has to read the messages
		u.Host, u.RawQuery = listen(r.t, p.serve), params.Encode()
	})
	return p
}

// struck reports whether the fault has happened, once it has had all its effect.
func (p *proxy) struck() bool {
	p.pending.Wait()
	return p.countdown.Load() <= 0
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()

	requests := bufio.NewReader(client)
	startup, err := readMessage(requests, 0) // the one message without a type
	if err != nil {
		return
	}
	_, _ = server.Write(startup) // a failure shows in the next read
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		p.relay(client, bufio.NewReader(server), p.reply)
		client.Close()
	}()

	if held := p.relay(server, requests, p.request); held != nil && p.late {
		p.pending.Add(1)
		defer p.pending.Done()
		client.Close()
		time.Sleep(500 * time.Millisecond)
		rest, _ := requests.Peek(requests.Buffered()) // what was sent with it
		_, _ = server.Write(append(held, rest...))
		<-answered
	}
}

// relay copies messages until either end closes, or until the fault is due; it then returns the message held back.
func (p *proxy) relay(to io.Writer, from io.Reader, chance func(message) bool) message {
	for {
		m, err := readMessage(from, 1)
		if err != nil {
			return nil
		}
		if chance != nil && chance(m) && p.countdown.Add(-1) == 0 {
			return m
		}
		if _, err := to.Write(m); err != nil {
			return nil
		}
	}
}

func readMessage(from io.Reader, typeBytes int) (message, error) {
	head := make(message, typeBytes+4)
	if _, err := io.ReadFull(from, head); err != nil {
		return nil, err
	}
	body := make(message, binary.BigEndian.Uint32(head[typeBytes:])-4)
	_, err := io.ReadFull(from, body)
	return append(head, body...), err
}
