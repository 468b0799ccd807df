// Package group lets work that arrives during one commit share the next.
package group

import "sync"

// Queue hands what is submitted to one call of Commit at a time, in order. A lone item never waits.
type Queue[T any] struct {
	// Commit does the first of the waiting items, at least one, and returns how many.
	Commit func(waiting []T) (done int)

	mu      sync.Mutex
	items   []T
	signals []chan struct{}
	running bool
}

var signals = sync.Pool{New: func() any { return make(chan struct{}, 1) }}

// Submit returns when the item is done.
func (q *Queue[T]) Submit(item T) {
	signal := signals.Get().(chan struct{})
	q.mu.Lock()
	q.items, q.signals = append(q.items, item), append(q.signals, signal)
	if !q.running {
		q.running = true
		go q.run()
	}
	q.mu.Unlock()
	<-signal
	signals.Put(signal)
}

func (q *Queue[T]) run() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.items) > 0 {
		items, signals := q.items, q.signals
		q.mu.Unlock()
		done := q.Commit(items[:len(items):len(items)])
		for _, signal := range signals[:done] {
			signal <- struct{}{}
		}
		q.mu.Lock()
		clear(q.items[:done])
		q.items, q.signals = q.items[done:], q.signals[done:]
	}
	q.items, q.signals, q.running = nil, nil, false
}
