package handler

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/store"
)

// The bounds of the queue for a connection.
const (
	maxWaiting = 1024
	maxWait    = 10 * time.Second
)

// ErrBusy means that the queue for a connection is full, or did not move in time.
var ErrBusy = errors.New("all handlers are in use")

// quota keeps the number of open connections within a limit, and serves those who wait in order.
type quota struct {
	mu      sync.Mutex
	limit   int
	inUse   int // also those being opened or closed
	reading int // among those in use
	idle    []store.Conn
	waiting []*waiter

	// A separate quota has one connection, which counts as in use in its lender.
	lender   *quota
	borrowed bool
	lent     []*quota
	reserved int // for those of them that have not borrowed yet
}

// waiter gets an idle connection, or nil for the right to open one.
type waiter struct {
	reads   bool
	borrows bool // what is reserved for it
	conn    chan store.Conn
}

func newQuota() *quota { return &quota{limit: math.MaxInt} }

func (q *quota) lend() *quota {
	q.mu.Lock()
	defer q.mu.Unlock()
	separate := &quota{limit: 1, lender: q}
	q.lent, q.reserved = append(q.lent, separate), q.reserved+1
	return separate
}

// take returns an idle connection, or nil if the caller may open one. Either way it must call give.
func (q *quota) take(ctx context.Context, reads bool) (store.Conn, error) {
	conn, err := q.await(ctx, &waiter{reads: reads})
	if err != nil || q.lender == nil || q.borrowed { // only the one holder gets past await
		return conn, err
	}
	if conn, err = q.lender.await(ctx, &waiter{borrows: true}); err != nil {
		q.give(nil, reads)
	} else {
		q.mu.Lock()
		q.borrowed = true
		q.mu.Unlock()
	}
	return conn, err
}

func (q *quota) await(ctx context.Context, w *waiter) (store.Conn, error) {
	w.conn = make(chan store.Conn, 1)
	q.mu.Lock()
	if len(q.waiting) >= maxWaiting {
		q.mu.Unlock()
		return nil, store.Transient{Err: ErrBusy}
	}
	q.waiting = append(q.waiting, w)
	q.serve()
	q.mu.Unlock()
	if len(w.conn) > 0 {
		return <-w.conn, nil
	}

	err := error(store.Transient{Err: ErrBusy})
	select {
	case conn := <-w.conn:
		return conn, nil
	case <-time.After(maxWait):
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.waiting, w); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		return nil, err
	}
	return <-w.conn, nil
}

// serve hands out what the limit allows.
func (q *quota) serve() {
	shared := q.limit - len(q.lent)
	for i := 0; i < len(q.waiting) && q.inUse < q.limit; {
		w := q.waiting[i]
		if w.reads && q.reading >= max(1, shared/2) || !w.borrows && q.inUse >= q.limit-q.reserved {
			i++
			continue
		}
		var conn store.Conn
		if n := len(q.idle) - 1; n >= 0 {
			conn, q.idle = q.idle[n], q.idle[:n]
		}
		if q.inUse++; w.reads {
			q.reading++
		} else if w.borrows {
			q.reserved--
		}
		q.waiting = slices.Delete(q.waiting, i, i+1)
		w.conn <- conn
	}
}

// give ends a use. conn is nil if there is none to keep.
func (q *quota) give(conn store.Conn, reads bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if conn != nil && (!conn.Usable() || q.inUse+len(q.idle) > q.limit) {
		q.mu.Unlock() // it counts until it is closed
		conn.Close()
		q.mu.Lock()
	} else if conn != nil {
		q.idle = append(q.idle, conn)
	}
	if q.inUse--; reads {
		q.reading--
	}
	q.serve()
}

// SetQuota changes the limit. Connections above it are closed as they become idle.
func (q *quota) SetQuota(limit int) {
	q.mu.Lock()
	q.limit = limit
	excess := min(len(q.idle), max(0, q.inUse+len(q.idle)-limit))
	closing := slices.Clone(q.idle[:excess])
	q.idle, q.inUse = slices.Delete(q.idle, 0, excess), q.inUse+excess
	q.serve()
	q.mu.Unlock()
	for _, conn := range closing {
		conn.Close()
		q.give(nil, false)
	}
}

// Close closes the connections, those in use once they are given back.
func (q *quota) Close() {
	lender := q.lender
	if lender == nil {
		q.SetQuota(0)
		return
	}
	conn, err := q.await(context.Background(), &waiter{})
	for err != nil {
		conn, err = q.await(context.Background(), &waiter{})
	}
	lender.mu.Lock()
	lender.lent = slices.DeleteFunc(lender.lent, func(other *quota) bool { return other == q })
	if !q.borrowed {
		lender.reserved--
		lender.serve()
	}
	lender.mu.Unlock()
	if q.borrowed {
		lender.give(conn, false)
	}
}

// Stats is a pool's state at one moment.
type Stats struct {
	InUse    int `json:"in_use"`
	Idle     int `json:"idle"`
	Quota    int `json:"quota"`
	Separate int `json:"separate"` // kept for one source each; counted above too
	Waiting  int `json:"waiting"`
}

// Stats counts the connections.
func (q *quota) Stats() Stats {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := Stats{q.inUse, len(q.idle), q.limit, len(q.lent), len(q.waiting)}
	for _, separate := range q.lent {
		separate.mu.Lock()
		if s.Waiting += len(separate.waiting); separate.borrowed && separate.inUse == 0 {
			s.InUse, s.Idle = s.InUse-1, s.Idle+len(separate.idle)
		}
		separate.mu.Unlock()
	}
	return s
}
