// Package handler shares database connections among transactions, within a quota.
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
	*quota

	// An embedded database has one writer at a time. Waiting here is fair and prompt; its own lock is neither.
	writer chan struct{}
}

// NewPool makes a pool with no connection yet, and no quota.
func NewPool(s store.Store) *Pool {
	p := &Pool{Store: s, quota: newQuota()}
	if s.Dialect().Embedded {
		p.writer = make(chan struct{}, 1)
	}
	return p
}

// Separate takes one connection of the quota for a pool of its own, until that is closed.
func (p *Pool) Separate() *Pool {
	return &Pool{Store: p.Store, quota: p.lend(), writer: p.writer}
}

// Warm opens a first connection, to learn at once whether the database can be reached.
func (p *Pool) Warm(ctx context.Context) error {
	conn, err := p.take(ctx, false)
	if err != nil {
		return err
	}
	if conn == nil {
		conn, err = p.Connect(ctx)
	}
	p.give(conn, false)
	return err
}

// Begin starts a transaction that is meant to be brief.
func (p *Pool) Begin(ctx context.Context) (store.Tx, error) { return p.write(ctx, idleLimit) }

// Hold starts a transaction that may wait for its input for any time.
func (p *Pool) Hold(ctx context.Context) (store.Tx, error) { return p.write(ctx, 0) }

func (p *Pool) write(ctx context.Context, idle time.Duration) (store.Tx, error) {
	done := func() {}
	if p.writer != nil {
		select {
		case p.writer <- struct{}{}:
			done = func() { <-p.writer }
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return p.begin(ctx, false, done, func(conn store.Conn) (store.Tx, error) { return conn.Begin(ctx, idle) })
}

// Read runs do in a transaction that cannot write. Such transactions leave half of the quota to the others.
func (p *Pool) Read(ctx context.Context, do func(store.Tx) error) error { return p.read(ctx, true, do) }

// Peek is a Read that is too brief and too urgent to wait behind others.
func (p *Pool) Peek(ctx context.Context, do func(store.Tx) error) error {
	return p.read(ctx, false, do)
}

func (p *Pool) read(ctx context.Context, limited bool, do func(store.Tx) error) error {
	tx, err := p.begin(ctx, limited, func() {}, func(conn store.Conn) (store.Tx, error) { return conn.Read(ctx) })
	if err != nil {
		return err
	}
	defer tx.Rollback()
	return do(tx)
}

func (p *Pool) begin(ctx context.Context, reads bool, done func(), start func(store.Conn) (store.Tx, error)) (store.Tx, error) {
	conn, err := p.take(ctx, reads)
	if err != nil {
		done()
		return nil, err
	}
	release := func() { p.give(conn, reads); done() }
	for reused := conn != nil; ; reused = false {
		if !reused {
			if conn, err = p.Connect(ctx); err != nil {
				break
			}
		}
		var tx store.Tx
		if tx, err = start(conn); err == nil {
			return &pooledTx{tx, sync.OnceFunc(release)}, nil
		}
		// A connection may have died while it was idle, which is no news about the database.
		died := reused && !conn.Usable() && store.IsTransient(err)
		if conn.Close(); !died {
			break
		}
	}
	conn = nil
	release()
	return nil, err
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
