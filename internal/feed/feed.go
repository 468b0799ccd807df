// Package feed follows the changes that writers publish. A follower holds a
// connection only while it reads a page, so a slow one slows nobody.
package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/rowdock/rowdock/internal/ledger"
)

// Tail knows how far each feed has come, and wakes its followers.
type Tail struct {
	// Page reads a feed's next changes above a number.
	Page func(ctx context.Context, feed, after int64) ([]ledger.Changes, error)

	reads   singleflight.Group // followers that keep up all want the same page
	mu      sync.Mutex
	feeds   map[string]ledger.Feed
	changed chan struct{}
}

// Update takes the feeds as the database has them, and reports whether one has begun, ended or been changed.
func (t *Tail) Update(feeds []ledger.Feed) (others bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now, moved := map[string]ledger.Feed{}, false
	for _, feed := range feeds {
		old := t.feeds[feed.Target]
		now[feed.Target], moved = feed, moved || old.Last != feed.Last
		others = others || old.ID != feed.ID || old.KeepSeconds != feed.KeepSeconds
	}
	others = others || len(now) != len(t.feeds)
	if t.feeds = now; (moved || others) && t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
	return others
}

func (t *Tail) look(target string) (ledger.Feed, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.feeds[target], t.changed
}

// Where a follower can start, other than after a number.
const (
	Now    = -1
	Oldest = -2
)

// The ends of a follower.
var (
	ErrGone  = errors.New("the feed no longer has the next change")
	ErrEnded = errors.New("the feed has ended")
)

// Follower reads one feed in order.
type Follower struct {
	ledger.Feed       // as it was at the start
	After       int64 // the number of the last change that Next gave

	tail   *Tail
	oldest bool
}

// Follow starts on a table's feed after a number, or at Now or Oldest. The last Update must be recent.
func (t *Tail) Follow(target string, after int64) (*Follower, error) {
	feed, _ := t.look(target)
	if feed.ID == 0 {
		return nil, ErrEnded
	} else if after > feed.Last {
		return nil, fmt.Errorf("%w: it has come only as far as %d, so it is not the one in which %d was seen", ErrGone, feed.Last, after)
	} else if after == Now {
		after = feed.Last
	}
	return &Follower{Feed: feed, After: max(0, after), tail: t, oldest: after == Oldest}, nil
}

// Next waits for changes, and returns some. The last of them is number After.
func (f *Follower) Next(ctx context.Context) (changes [][]byte, err error) {
	for {
		now, changed := f.tail.look(f.Target)
		if now.ID != f.ID {
			return nil, ErrEnded
		}
		if f.Last = max(f.Last, now.Last); f.After < f.Last {
			if changes, err = f.read(ctx); len(changes) > 0 || err != nil {
				return changes, err
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (f *Follower) read(ctx context.Context) (changes [][]byte, err error) {
	// The key has Last, so that a page that was read before that change is not taken for its loss.
	shared, err, _ := f.tail.reads.Do(fmt.Sprint(f.ID, f.After, f.Last), func() (any, error) {
		return f.tail.Page(context.WithoutCancel(ctx), f.ID, f.After)
	})
	if err != nil {
		return nil, err
	}
	for _, run := range shared.([]ledger.Changes) {
		lines := bytes.Split(bytes.TrimSuffix(run.Lines, []byte("\n")), []byte("\n"))
		before := run.Last - int64(len(lines))
		if before > f.After && !f.oldest {
			break
		}
		changes, f.After, f.oldest = append(changes, lines[max(0, f.After-before):]...), run.Last, false
	}
	if len(changes) == 0 && !f.oldest {
		return nil, fmt.Errorf("%w: number %d is older than keep_feed", ErrGone, f.After+1)
	} else if len(changes) == 0 {
		f.After, f.oldest = f.Last, false
	}
	return changes, nil
}
