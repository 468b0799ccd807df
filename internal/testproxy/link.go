package testproxy

import (
	"bufio"
	"net"
	"sync"
	"time"
)

// A link is one connection through a proxy.
type link struct {
	proxy          *Proxy
	client, server net.Conn

	mu      sync.Mutex
	judge   Judge
	last    Message
	greeted bool
}

func (l *link) run() {
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		l.relay(l.client, bufio.NewReader(l.server), false)
		l.client.Close()
	}()

	requests := bufio.NewReader(l.client)
	if held, verdict := l.relay(l.server, requests, true); verdict == Late {
		l.proxy.late.RLock()
		defer l.proxy.late.RUnlock()
		l.client.Close()
		time.Sleep(500 * time.Millisecond)
		rest, _ := requests.Peek(requests.Buffered()) // what was sent with it
		_, _ = l.server.Write(append(held, rest...))  // the server may have given up
		<-answered
	}
}

// relay copies messages until either end closes, or until one may not pass; it then returns that.
func (l *link) relay(to net.Conn, from *bufio.Reader, request bool) ([]byte, Verdict) {
	out := bufio.NewWriter(to)
	defer out.Flush()
	for n := 0; from.Buffered() > 0 || out.Flush() == nil; n++ {
		m, err := protocols[l.proxy.kind](from, request, n)
		if err != nil {
			break
		}
		m.Request = request
		if verdict := l.rule(m); verdict != Pass {
			return m.Bytes, verdict
		}
		_, _ = out.Write(m.Bytes) // Flush has the error
	}
	return nil, Cut
}

// rule adds what only the order of the messages tells, and asks the judge.
func (l *link) rule(m Message) Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.greeted = l.greeted || m.Request && !m.Greets
	m.Greets, m.Leads = !l.greeted, m.Request != l.last.Request
	if l.proxy.kind == "mysql" && !m.Request {
		m.Commits = m.Leads && l.last.Commits
	}
	l.last = m
	return l.judge(m)
}
