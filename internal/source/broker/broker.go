// Package broker is what all message brokers have in common: the interface that
// each implements, the queue of messages in hand, and their positions in the ledger.
package broker

import (
	"context"
	"errors"
	"fmt"

	"github.com/rowdock/rowdock/internal/message"
)

// Broker is one source's stream, topics or queue. It holds no connection.
type Broker interface {
	// Check says what the source would read, without changing anything.
	Check(ctx context.Context) (string, error)
	// Spans returns what the broker holds of each ordered part, or ErrNoPositions.
	Spans(ctx context.Context) ([]Span, error)
	// Open connects, and goes on from what the ledger says.
	Open(ctx context.Context, books *Books) (Session, error)
}

// Session is one connection. It never mends itself: any error ends it, and
// the next starts from the ledger. Its methods but Close run at the same time.
type Session interface {
	// Receive adds messages to the inbox until it fails or ctx ends.
	Receive(ctx context.Context, in *Inbox) error
	// Confirm tells the broker of committed messages, in the order received. It keeps back those that are Left.
	Confirm(done []*Delivery) error
	// Tend is called several times within takeover_after. It keeps the messages
	// in hand from going to another instance, and counts those not yet received.
	Tend(ctx context.Context, held []*Delivery) (waiting int64, err error)
	// Close gives back the messages that are still in hand.
	Close(held []*Delivery)
}

// Outlet is a connection through which a feed is published.
type Outlet interface {
	// Publish returns once the broker has stored the changes, in their order.
	Publish(ctx context.Context, changes []Change) error
	Close()
}

// Change is one entry of a feed.
type Change struct {
	ID   string // the same each time that it is sent
	Body []byte
}

// Delivery is a message in hand.
type Delivery struct {
	message.Message
	ContentType string
	Tombstone   bool

	// Void says that there is nothing to write. It is still confirmed, and moves the position.
	Void bool
	// Halt, if not nil, stops the source just before it.
	Halt error

	// In an ordered source: its part, and that part's bookmark once it is committed.
	Part        *Part
	Next, Proof int64

	// Receipt is what the session needs to confirm it.
	Receipt any
}

// Stop is an end that calls for an operator, since going on could lose or double messages.
type Stop struct{ error }

// Stopf makes a Stop.
func Stopf(format string, args ...any) error { return Stop{fmt.Errorf(format, args...)} }

var (
	// ErrReopen ends a session that doubts its position, for the next one to judge it. It is no failure.
	ErrReopen = errors.New("the position must be checked")
	// ErrNoPositions means that the broker keeps track of what is done.
	ErrNoPositions = errors.New("it is read as a queue, which has no position: the broker keeps each message until it is confirmed")
)

// Answer spells what became of a message, for its sender.
func (d *Delivery) Answer() []byte {
	outcome := map[message.Fate]string{message.Taken: "committed", message.Repeated: "repeated", message.Left: "left"}[d.Fate]
	if d.Void {
		outcome = "discarded"
	}
	answer := d.AppendJSON(nil)
	return append(answer[:len(answer)-1], `,"outcome":"`+outcome+`"}`...)
}

// Left reports whether the message is bad, and is to stay with the broker.
func (d *Delivery) Left() bool { return !d.Void && d.Fate == message.Left }
