// Package group lets work that arrives during one commit share the next.
package group

import "sync"

// Queue hands what is submitted to one call of Commit at a time, in order. A lone item never waits.
type Queue[T any] struct {
	// Commit does the first of the waiting items, at least one, and returns how many.
	Commit func(waiting []T) (done int)

	mu      sync.Mutex
	items   []T
	signals []signal
	running bool
}

// signal wakes a submitter, and gives it those to wake in turn. Woken all at
// once, they would keep the scheduler from the next commit's answers until the last had run.
type signal chan []signal

func wake(signals []signal) {
	if len(signals) > 0 {
		signals[0] <- signals[1:]
	}
}

var signals = sync.Pool{New: func() any { return make(signal, 1) }}

// Submit returns when the item is done.
func (q *Queue[T]) Submit(item T) {
	own := signals.Get().(signal)
	q.mu.Lock()
	q.items, q.signals = append(q.items, item), append(q.signals, own)
	if !q.running {
		q.running = true
		go q.run()
	}
	q.mu.Unlock()
	wake(<-own)
	signals.Put(own)
}

func (q *Queue[T]) run() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.items) > 0 {
		items, signals := q.items, q.signals
		q.mu.Unlock()
		done := q.Commit(items[:len(items):len(items)])
		wake(signals[:done])
		q.mu.Lock()
		clear(q.items[:done])
		q.items, q.signals = q.items[done:], q.signals[done:]
	}
	q.items, q.signals, q.running = nil, nil, false
}
