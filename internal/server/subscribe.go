package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/rowdock/rowdock/internal/feed"
	"github.com/rowdock/rowdock/internal/store"
)

const (
	maxSubscribers = 1000
	heartbeat      = 15 * time.Second // keeps proxies from closing a quiet stream
)

// subscribe sends a feed as server-sent events. Each event's id is its change's number.
func (s *Server) subscribe(c *call) error {
	typeName := c.request.PathValue("type")
	after, err := startOf(cmp.Or(c.request.Header.Get("Last-Event-ID"), c.request.URL.Query().Get("after")))
	if err != nil {
		return err
	}
	defer s.subscribers.Add(-1)
	if s.subscribers.Add(1) > maxSubscribers {
		return overloaded.with("this instance has %d subscribers, which is the limit; try another", maxSubscribers)
	}
	ctx, cancel := context.WithCancel(c.request.Context())
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()
	follower, err := s.Follow(ctx, typeName, after)
	if err != nil {
		return err
	}

	// A first id lets a subscriber miss nothing even if it reconnects before its first event.
	out := []byte(": subscribed\n\n")
	if after == feed.Now {
		out = fmt.Appendf(nil, "id: %d\n\n", follower.After)
	} else if follower.After < follower.Last { // whether the next change is still there must show in the status
		if out, err = appendEvents(ctx, out, follower, time.Second); err != nil {
			return err
		}
	}
	c.Header().Set("Content-Type", "text/event-stream")
	c.Header().Set("Cache-Control", "no-store")
	c.Header().Set("X-Accel-Buffering", "no")
	c.status = http.StatusOK
	stream := http.NewResponseController(c.ResponseWriter)
	// Any end is for the subscriber to mend by coming again, and learning the cause from that answer.
	for err == nil && c.mayStillRead(typeName) && c.send(out) == nil && stream.Flush() == nil && c.request.Method != http.MethodHead {
		_ = stream.SetWriteDeadline(time.Time{}) // over HTTP/2 it would end a quiet stream
		out, err = appendEvents(ctx, out[:0], follower, heartbeat)
	}
	return nil
}

func startOf(text string) (int64, error) {
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case text == "":
		return feed.Now, nil
	case text == "oldest":
		return feed.Oldest, nil
	case err == nil && n >= 0:
		return n, nil
	}
	return 0, badRequest.with("Last-Event-ID and after take the id of an event, or oldest")
}

// mayStillRead reports whether the caller's right has outlasted any reload.
func (c *call) mayStillRead(typeName string) bool {
	if c.isAdmin {
		return true
	}
	now := c.Config().Source(c.source.Name)
	return now.Token == c.source.Token && slices.Contains(now.Read, typeName)
}

// appendEvents appends the next events, or a comment if there are none for a while. It outwaits an outage.
func appendEvents(ctx context.Context, out []byte, follower *feed.Follower, wait time.Duration) ([]byte, error) {
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	changes, err := follower.Next(waiting)
	if store.IsTransient(err) {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
	if store.IsTransient(err) || errors.Is(err, context.DeadlineExceeded) {
		return append(out, ": waiting\n\n"...), ctx.Err()
	}
	for i, change := range changes {
		out = strconv.AppendInt(append(out, "id: "...), follower.After-int64(len(changes)-1-i), 10)
		out = append(append(append(out, "\ndata: "...), change...), "\n\n"...)
	}
	return out, err
}

func (s *Server) unpublish(c *call) error {
	if err := s.Unpublish(c.request.Context(), c.request.PathValue("type")); err != nil {
		return asOperators(err)
	}
	return ok(c, struct{}{})
}
