package e2e

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"regexp"
	"strings"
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

// A message is one message of a database's protocol, with its header.
type message struct {
	bytes   []byte
	greets  bool // it is part of connecting, where a fault only says that the database cannot be reached
	commits bool // it asks for a COMMIT, or answers one
}

// A protocol reads the n-th message that one end of a connection sends.
type protocol func(from io.Reader, request bool, n int) (message, error)

var protocols = map[string]protocol{"postgres": readPostgres, "mysql": readMySQL}

var commitStatement = regexp.MustCompile(`(?i)(^|[;\x00])\s*commit\s*(;|\x00|$)`)

func readPostgres(from io.Reader, request bool, n int) (message, error) {
	if request && n == 0 { // the one message without a type
		bytes, err := readSized(from, 4, func(head []byte) uint32 { return binary.BigEndian.Uint32(head) - 4 })
		return message{bytes: bytes, greets: true}, err
	}
	bytes, err := readSized(from, 5, func(head []byte) uint32 { return binary.BigEndian.Uint32(head[1:]) - 4 })
	if err != nil {
		return message{}, err
	}
	kinds := map[bool]string{true: "QP", false: "C"}[request]
	return message{bytes: bytes, commits: strings.IndexByte(kinds, bytes[0]) >= 0 && commitStatement.Match(bytes[5:])}, nil
}

// readMySQL cannot tell what a reply answers; the proxy does that.
func readMySQL(from io.Reader, request bool, _ int) (message, error) {
	const query = "\x00\x03" // the packet's number, and its command
	bytes, err := readSized(from, 4, func(head []byte) uint32 { return binary.LittleEndian.Uint32(head) & 0xffffff })
	if err != nil || !request {
		return message{bytes: bytes}, err
	}
	sql, isQuery := strings.CutPrefix(string(bytes[3:]), query)
	return message{bytes, bytes[3] == 1 || strings.HasPrefix(sql, "SET NAMES"), isQuery && commitStatement.MatchString(sql)}, nil
}

func readSized(from io.Reader, headBytes int, bodyBytes func(head []byte) uint32) ([]byte, error) {
	head := make([]byte, headBytes)
	if _, err := io.ReadFull(from, head); err != nil {
		return nil, err
	}
	body := make([]byte, bodyBytes(head))
	_, err := io.ReadFull(from, body)
	return append(head, body...), err
}

func anyMessage(message) bool { return true }

func isCommit(m message) bool { return m.commits }

// A fault cuts a connection at some message, which the other end then does not get.
type fault struct {
	request, reply func(message) bool // the messages at which it can happen
	// late delivers the request after all, once the client has had time to ask the ledger what became of it.
	late bool
}

// A proxy stands between rowdock and the test's server, and lets a fault happen once.
type proxy struct {
	fault
	kind, server string
	countdown    atomic.Int64
	pending      sync.Mutex // held by a late request
}

// interpose routes rowdock through a proxy that strikes at the n-th chance.
func (r *rig) interpose(f fault, n int) *proxy {
	r.t.Helper()
	p := &proxy{fault: f, kind: r.db.Kind}
	p.countdown.Store(int64(n))
	r.editURL(func(u *url.URL) {
		p.server = u.Host
		params := u.Query()
		if p.kind == "mysql" { // the proxy has to read the messages
			params.Set("ssl-mode", "disabled")
		} else {
			params.Set("sslmode", "disable")
		}
		u.Host, u.RawQuery = listen(r.t, p.serve), params.Encode()
	})
	return p
}

// struck reports whether the fault has happened, once it has had all its effect.
func (p *proxy) struck() bool {
	p.pending.Lock()
	defer p.pending.Unlock()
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
	var committing atomic.Bool
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		p.relay(client, bufio.NewReader(server), false, &committing)
		client.Close()
	}()

	if held := p.relay(server, requests, true, &committing); held != nil && p.late {
		p.pending.Lock()
		defer p.pending.Unlock()
		client.Close()
		time.Sleep(500 * time.Millisecond)
		rest, _ := requests.Peek(requests.Buffered()) // what was sent with it
		_, _ = server.Write(append(held, rest...))
		<-answered
	}
}

// relay copies messages until either end closes, or until the fault is due; it then returns the message held back.
func (p *proxy) relay(to io.Writer, from io.Reader, request bool, committing *atomic.Bool) []byte {
	chance := map[bool]func(message) bool{true: p.request, false: p.reply}[request]
	for n := 0; ; n++ {
		m, err := protocols[p.kind](from, request, n)
		if err != nil {
			return nil
		}
		if p.kind == "mysql" && request {
			committing.Store(m.commits)
		} else if p.kind == "mysql" {
			m.commits = committing.Swap(false)
		}
		if !m.greets && chance != nil && chance(m) && p.countdown.Add(-1) == 0 {
			return m.bytes
		}
		if _, err := to.Write(m.bytes); err != nil {
			return nil
		}
	}
}
