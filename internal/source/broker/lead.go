package broker

import (
	"context"
	"errors"
	"time"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// Lease is the name of the bookmark that says which instance works: its
// Identity is that instance's, and its Version goes up while that lives.
// It only keeps instances out of each other's way. What shuts one out is Claim.
const Lease = "(lease)"

// Lead waits until no other instance does the source's work, and then keeps
// the others waiting until ctx ends. It compares no two machines' clocks.
func (b *Books) Lead(ctx context.Context) error {
	var seen ledger.Bookmark
	defer b.Standby(false)
	for since := time.Now(); ; {
		now, err := b.Peek(ctx, Lease)
		if err != nil {
			return err
		} else if now.Version != seen.Version {
			seen, since = now, time.Now()
		}
		if now.Identity == "" || now.Identity == b.Instance || time.Since(since) > b.Takeover {
			if err := b.take(ctx, now.Version); !errors.Is(err, ledger.ErrOvertaken) {
				return err
			}
			continue
		}
		if b.Standby(true); !Sleep(ctx, min(b.Takeover/4, 500*time.Millisecond), nil) {
			return ctx.Err()
		}
	}
}

func (b *Books) take(ctx context.Context, version int64) error {
	lease := &Part{}
	err := b.Amend(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		if lease.Bookmark, err = l.Claim(ctx, tx, b.Source, Lease); err != nil {
			return err
		} else if lease.Version > version+1 {
			return ledger.ErrOvertaken
		}
		lease.Identity = b.Instance
		lease.Bookmark, err = l.Move(ctx, tx, lease.Bookmark)
		return err
	})
	if err == nil {
		b.leading.Go(func() { b.keep(ctx, lease) })
	}
	return err
}

func (b *Books) keep(ctx context.Context, lease *Part) {
	for Sleep(ctx, b.Takeover/4, nil) {
		if err := b.Move(ctx, lease, lease.Bookmark); errors.Is(err, ledger.ErrOvertaken) {
			b.End(err)
			return
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	lease.Identity = ""
	_ = b.Move(ctx, lease, lease.Bookmark) // or else it runs out
}

// Close ends the session, and waits until its lease is given up.
func (b *Books) Close() {
	b.End(nil)
	b.leading.Wait()
}

// Sleep waits for a time or for an event, and reports whether ctx goes on.
func Sleep(ctx context.Context, d time.Duration, or <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-or:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
