// Package testbus gives tests a stream, topic or queue of their own, on a broker that they can cut off.
package testbus

import (
	"context"

	"github.com/rowdock/rowdock/internal/testproxy"
)

// A Bus is one stream, topic or queue.
type Bus interface {
	// Source is what a source's configuration says of it.
	Source() string
	// Send returns once the broker has stored the letters.
	Send(letters ...Letter)
	// Holds reports whether exactly n messages are still to be confirmed.
	Holds(n int) bool
	// Cable carries the connections that Source leads to.
	Cable() *testproxy.Proxy
}

// A Letter is a message. Each gets an ID of its own, unless it names one; "-" is none.
type Letter struct {
	Body, ID, Key, ContentType, ReplyTo string
	Headers                             map[string]string
	Partition                           int32
	Tombstone                           bool
}

func (l Letter) eachHeader(do func(name, value string)) {
	for name, value := range l.Headers {
		do(name, value)
	}
	if l.ContentType != "" {
		do("content-type", l.ContentType)
	}
}

var background = context.Background()
