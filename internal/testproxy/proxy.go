// Package testproxy stands between the program and a test's server, and does to connections what networks do.
package testproxy

import (
	"net"
	"net/url"
	"sync"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
)

// A Verdict says what becomes of a message.
type Verdict int

// The verdicts.
const (
	Pass Verdict = iota
	Cut          // the connection ends, and the message never arrives
	Late         // as Cut, but a request arrives after all, once the client has had time to ask what became of it
)

// A Judge sees one connection's messages, one at a time. It holds a message up for as long as it takes.
type Judge func(Message) Verdict

// A Proxy carries connections from a loopback port to a server.
type Proxy struct {
	Address string

	kind     string
	newJudge func() Judge
	late     sync.RWMutex // read-locked by each late request

	mu     sync.Mutex
	server string
	pulled bool
	open   map[net.Conn]bool
	opened int
}

// Listen serves connections on a loopback port until the test ends, and returns its address.
func Listen(t testdb.T, serve func(net.Conn)) string {
	t.Helper()
	listener := testbed.The(net.Listen("tcp", "127.0.0.1:0"))(t)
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

// Cable starts a proxy that knows no protocol, and can only be pulled.
func Cable(t testdb.T, server string) *Proxy {
	t.Helper()
	return start(t, server, "", func() Judge { return func(Message) Verdict { return Pass } })
}

// Interpose starts a proxy with a judge for each connection, and edits a database's URL to lead through it.
func Interpose(t testdb.T, kind string, u *url.URL, newJudge func() Judge) *Proxy {
	t.Helper()
	p, params := start(t, u.Host, kind, newJudge), u.Query()
	if kind == "mysql" { // the proxy has to read the messages
		params.Set("ssl-mode", "disabled")
	} else {
		params.Set("sslmode", "disable")
	}
	u.Host, u.RawQuery = p.Address, params.Encode()
	return p
}

func start(t testdb.T, server, kind string, newJudge func() Judge) *Proxy {
	t.Helper()
	p := &Proxy{kind: kind, newJudge: newJudge, server: server, open: map[net.Conn]bool{}}
	p.Address = Listen(t, p.Carry)
	t.Cleanup(func() { p.Pull(true) })
	return p
}

// Carry carries a connection until either end closes it.
func (p *Proxy) Carry(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	address, pulled := p.server, p.pulled
	p.open[client] = true
	p.opened++
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, client)
	}()
	if pulled {
		return
	}
	if server, err := net.Dial("tcp", address); err == nil {
		defer server.Close()
		(&link{proxy: p, client: client, server: server, judge: p.newJudge()}).run()
	}
}

// Pull cuts all connections and refuses new ones, or lets them be made again.
func (p *Proxy) Pull(pulled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pulled = pulled; pulled {
		for conn := range p.open {
			conn.Close()
		}
	}
}

// LeadTo has new connections go to another address, as that of a server which has been restarted.
func (p *Proxy) LeadTo(server string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.server = server
}

// Connections counts those that are open, and all that there have been.
func (p *Proxy) Connections() (open, ever int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open), p.opened
}

// AwaitLate returns once no late request is on its way.
func (p *Proxy) AwaitLate() {
	p.late.Lock()
	defer p.late.Unlock()
}
