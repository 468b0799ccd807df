package broker

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Inbox holds the messages that are received and not yet confirmed, in order.
type Inbox struct {
	prepare       func(*Delivery)
	arrived, left chan struct{}

	mu   sync.Mutex
	held []*Delivery
	size int
}

const (
	inboxSize = 32 << 20 // enough to fill the next commits while one is under way
	overhead  = 512      // of a delivery beside its body
)

// NewInbox makes an inbox that passes each message through prepare.
func NewInbox(prepare func(*Delivery)) *Inbox {
	return &Inbox{prepare: prepare, arrived: make(chan struct{}, 1), left: make(chan struct{}, 1)}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func sizeOf(deliveries []*Delivery) (size int) {
	for _, d := range deliveries {
		size += len(d.Body) + overhead
	}
	return size
}

// Add takes messages. It never waits, so that whatever a session has received is seen by Tend.
func (in *Inbox) Add(deliveries ...*Delivery) {
	now := time.Now()
	for _, d := range deliveries {
		d.ReceivedAt = now
		in.prepare(d)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.held, in.size = append(in.held, deliveries...), in.size+sizeOf(deliveries)
	signal(in.arrived)
}

// Full reports whether no more will be asked for until some are removed.
func (in *Inbox) Full() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.size >= inboxSize
}

// Room waits until more messages may be asked for.
func (in *Inbox) Room(ctx context.Context) error {
	for in.Full() && ctx.Err() == nil {
		select {
		case <-in.left:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Arrived gets a value after messages have been added.
func (in *Inbox) Arrived() <-chan struct{} { return in.arrived }

// Held returns the messages. The list is never changed.
func (in *Inbox) Held() []*Delivery {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clip(in.held)
}

// Remove drops the first n.
func (in *Inbox) Remove(n int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	// A copy lets go of their bodies.
	in.held, in.size = slices.Clone(in.held[n:]), in.size-sizeOf(in.held[:n])
	signal(in.left)
}

// Drain waits for a value from c, and returns it with those that are ready behind it. It returns none once c is closed or ctx has ended.
func Drain[T any](ctx context.Context, c <-chan T) (values []T) {
	select {
	case first, open := <-c:
		if !open {
			return nil
		}
		values = append(make([]T, 0, 1+len(c)), first)
	case <-ctx.Done():
		return nil
	}
	for len(values) < cap(values) {
		values = append(values, <-c)
	}
	return values
}
