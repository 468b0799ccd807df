package broker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// Work is one transaction on the ledger.
type Work = func(context.Context, *ledger.Ledger, store.Tx) error

// Books is one session's view of its source's positions.
type Books struct {
	Source    string
	Instance  string // the same after a restart
	Takeover  time.Duration
	AllowGaps bool
	Log       *slog.Logger

	Read, Amend func(context.Context, Work) error
	// Standby is told whether the session waits for another instance to fail.
	Standby func(bool)
	// End ends the session.
	End context.CancelCauseFunc

	mu      sync.Mutex
	parts   []*Part
	leading sync.WaitGroup
}

// Part is a stream or a partition that a session has claimed. Its bookmark's Position is the next to be read.
type Part struct {
	ledger.Bookmark
	revoked atomic.Bool
}

// Revoke says that the part's messages in hand are now for another session to write.
func (p *Part) Revoke() { p.revoked.Store(true) }

// Revoked reports whether Revoke has been called. A nil part never is.
func (p *Part) Revoked() bool { return p != nil && p.revoked.Load() }

// Proof returns the number that was stored with the position, or -1.
func (p *Part) Proof() int64 {
	proof, err := strconv.ParseInt(p.Detail, 10, 64)
	if err != nil {
		return -1
	}
	return proof
}

// Span is what a broker holds of a part.
type Span struct {
	Part       string
	Identity   string
	First, End int64 // End is the position that the next message will get
}

// Claim shuts out whoever had a part before. Its span must be read afterwards, or that one could have moved beyond it.
func (b *Books) Claim(ctx context.Context, name string) (*Part, error) {
	p := &Part{}
	err := b.Amend(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		p.Bookmark, err = l.Claim(ctx, tx, b.Source, name)
		return err
	})
	return p, err
}

// Peek returns a part's bookmark without claiming it. It is empty if there is none.
func (b *Books) Peek(ctx context.Context, name string) (ledger.Bookmark, error) {
	all, err := b.all(ctx)
	return Named(all, name), err
}

func (b *Books) all(ctx context.Context) (all []ledger.Bookmark, err error) {
	err = b.Read(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		all, err = l.Bookmarks(ctx, tx, b.Source)
		return err
	})
	return all, err
}

// Named returns a part's bookmark, or an empty one.
func Named(all []ledger.Bookmark, name string) ledger.Bookmark {
	if i := slices.IndexFunc(all, func(b ledger.Bookmark) bool { return b.Part == name }); i >= 0 {
		return all[i]
	}
	return ledger.Bookmark{}
}

// Misfit is the Stop for a position that the broker can no longer serve.
func (b *Books) Misfit(part, format string, args ...any) error {
	return Stopf("%s %s. To go on from the oldest message that it has now, run: rowdock position set %s first --part %[1]s",
		part, fmt.Sprintf(format, args...), b.Source)
}

// Fit checks a claimed part against its span, and starts a new one at the oldest message.
func (b *Books) Fit(ctx context.Context, p *Part, s Span) (err error) {
	at := p.Bookmark
	switch {
	case at.Identity == "":
		at.Identity, at.Position = s.Identity, s.First
	case at.Identity != s.Identity:
		return b.Misfit(s.Part, "has been deleted and made again since it was read up to %d", at.Position)
	case at.Position > s.End:
		return b.Misfit(s.Part, "has been rewound: it ends before %d, and was read up to %d", s.End, at.Position)
	case at.Position < s.First && !b.AllowGaps:
		return b.Misfit(s.Part, "no longer has the messages %d to %d, which were removed before they were read", at.Position, s.First-1)
	case at.Position < s.First:
		b.Log.Warn("messages were removed before they were read", "part", s.Part, "from", at.Position, "to", s.First-1)
		at.Position, at.Detail = s.First, ""
	}
	if at != p.Bookmark {
		err = b.Move(ctx, p, at)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.parts = append(slices.DeleteFunc(slices.Clone(b.parts), (*Part).Revoked), p)
	return err
}

// Move stores a part's bookmark in a transaction of its own.
func (b *Books) Move(ctx context.Context, p *Part, to ledger.Bookmark) error {
	err := b.Amend(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		to, err = l.Move(ctx, tx, to)
		return err
	})
	if err == nil {
		p.Bookmark = to
	}
	return err
}

// Verify gives ledger.ErrOvertaken if another has claimed or set one of the
// session's parts, which a quiet session has no commit to learn from. No commit may be under way.
func (b *Books) Verify(ctx context.Context) error {
	b.mu.Lock()
	parts := b.parts
	b.mu.Unlock()
	if len(parts) == 0 {
		return nil
	}
	all, err := b.all(ctx)
	if err == nil && slices.ContainsFunc(parts, func(p *Part) bool { return !p.Revoked() && Named(all, p.Part).Version != p.Version }) {
		return ledger.ErrOvertaken
	}
	return err
}

// Advance moves the positions past some deliveries, in the transaction that writes them.
// The function that it returns is to be called once that has committed.
func Advance(ctx context.Context, l *ledger.Ledger, tx store.Tx, done []*Delivery) (committed func(), err error) {
	var lasts []*Delivery
	var seen *Part
	for _, d := range slices.Backward(done) {
		if d.Part != seen && d.Part != nil && !slices.ContainsFunc(lasts, func(last *Delivery) bool { return last.Part == d.Part }) {
			lasts = append(lasts, d)
		}
		seen = d.Part
	}
	slices.SortFunc(lasts, func(a, b *Delivery) int { return int(a.Part.ID - b.Part.ID) }) // against deadlocks
	moved := make([]ledger.Bookmark, len(lasts))
	for i, d := range lasts {
		moved[i] = d.Part.Bookmark
		moved[i].Position, moved[i].Detail = d.Next, strconv.FormatInt(d.Proof, 10)
		if moved[i], err = l.Move(ctx, tx, moved[i]); err != nil {
			return nil, err
		}
	}
	return func() {
		for i, d := range lasts {
			d.Part.Position, d.Part.Detail, d.Part.Version = moved[i].Position, moved[i].Detail, moved[i].Version
		}
	}, nil
}
