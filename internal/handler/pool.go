// Package handler shares database connections among transactions.
package handler

import (
	"context"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/store"
)

// idleLimit frees the locks of a process that has stalled or lost its network.
const idleLimit = time.Minute

// Pool gives each transaction a connection, and opens one when none is idle.
type Pool struct {
	store.Store

	mu   sync.Mutex
	idle []store.Conn
}

// NewPool makes a pool with no connection yet.
func NewPool(s store.Store) *Pool { return &Pool{Store: s} }

// Warm opens a first connection, to learn at once whether the database can be reached.
func (p *Pool) Warm(ctx context.Context) error {
	conn, err := p.Connect(ctx)
	if err == nil {
		p.give(conn)
	}
	return err
}

// Begin starts a transaction that is meant to be brief.
func (p *Pool) Begin(ctx context.Context) (store.Tx, error) { return p.begin(ctx, idleLimit) }

// Hold starts a transaction that may wait for its input for any time.
func (p *Pool) Hold(ctx context.Context) (store.Tx, error) { return p.begin(ctx, 0) }

func (p *Pool) begin(ctx context.Context, idle time.Duration) (store.Tx, error) {
	for {
		conn, reused := p.take()
		if !reused {
			var err error
			if conn, err = p.Connect(ctx); err != nil {
				return nil, err
			}
		}
		tx, err := conn.Begin(ctx, idle)
		if err == nil {
			return &pooledTx{tx, sync.OnceFunc(func() { p.give(conn) })}, nil
		}
		// A connection may have died while it was idle, which is no news about the database.
		died := reused && !conn.Usable() && store.IsTransient(err)
		if conn.Close(); !died {
			return nil, err
		}
	}
}

func (p *Pool) take() (conn store.Conn, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil, false
	}
	conn, p.idle = p.idle[len(p.idle)-1], p.idle[:len(p.idle)-1]
	return conn, true
}

func (p *Pool) give(conn store.Conn) {
	if !conn.Usable() {
		conn.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, conn)
}

// Close closes the idle connections.
func (p *Pool) Close() {
	for conn, ok := p.take(); ok; conn, ok = p.take() {
		conn.Close()
	}
}

// pooledTx gives its connection back when it ends.
type pooledTx struct {
	store.Tx
	release func()
}

func (t *pooledTx) Commit(ctx context.Context) error {
	err := t.Tx.Commit(ctx)
	if err == nil {
		t.release()
	}
	return err
}

func (t *pooledTx) Rollback() {
	t.Tx.Rollback()
	t.release()
}
