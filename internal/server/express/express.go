// Package express answers small, plain POST requests in front of an http.Server.
//
// For each request net/http starts a goroutine, a context and several timers,
// which cost more than writing a small document does. A request that has
// arrived whole needs none of them. Here it is read by net/http's parser and
// given to the server's handler. At the first request of any other kind, the
// server gets the connection with those bytes unread, and keeps it.
package express

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// Listener serves what it can, and accepts only the connections that need the server itself.
type Listener struct {
	net.Listener
	server *http.Server
	start  []byte // of each request that is taken

	handed  chan accepted
	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup
}

type accepted struct {
	conn net.Conn
	err  error
}

// Listen takes the POST requests under a path. Their answers are sent whole, and their contexts never end.
func Listen(inner net.Listener, server *http.Server, path string) *Listener {
	l := &Listener{Listener: inner, server: server, start: []byte("POST " + path), handed: make(chan accepted)}
	l.closing, l.close = context.WithCancel(context.Background())
	l.running.Go(func() {
		for l.closing.Err() == nil {
			if c, err := inner.Accept(); err != nil {
				l.hand(accepted{err: err}) // the server knows when to try again
			} else {
				l.running.Go(func() { l.serve(c) })
			}
		}
	})
	return l
}

func (l *Listener) hand(a accepted) (taken bool) {
	select {
	case l.handed <- a:
		return true
	case <-l.closing.Done():
		return false
	}
}

// Accept returns the next connection that is the server's to serve.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case a := <-l.handed:
		return a.conn, a.err
	case <-l.closing.Done():
		return nil, net.ErrClosed
	}
}

// Close ends each connection that is still served here, once it has had its answer.
func (l *Listener) Close() error {
	l.close()
	return l.Listener.Close()
}

// Wait returns when they have ended.
func (l *Listener) Wait() { l.running.Wait() }
