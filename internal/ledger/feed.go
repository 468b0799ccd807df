package ledger

import (
	"bytes"
	"context"
	"math/rand/v2"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Feed is a row of rowdock_feeds: a table whose changes every writer must publish.
type Feed struct {
	ID          int64 // random, so that it tells this feed from an earlier one of the table
	Target      string
	Last        int64 // the number of its newest change
	KeepSeconds int64
}

func (f *Feed) cells() []cell {
	return []cell{intCell("id", &f.ID), textCell("target_table", shortText, &f.Target), intCell("last_number", &f.Last), intCell("keep_seconds", &f.KeepSeconds)}
}

// Changes is a row of rowdock_changes: a run of a feed's changes, as JSON Lines.
// Until its transaction is about to commit, Last counts within that, and Writer tells it from others.
type Changes struct {
	ID, Feed, Writer, Last int64
	Lines                  []byte
	ExpiresAt              time.Time
}

func (c *Changes) cells() []cell {
	lines := cell{"changes", value.Type{}, func() value.Value { return value.OfBytes(c.Lines) }, func(v value.Value) { c.Lines = v.Bytes() }}
	return []cell{
		intCell("id", &c.ID), intCell("feed_id", &c.Feed), intCell("writer", &c.Writer), intCell("last_number", &c.Last),
		lines, timeCell("expires_at", &c.ExpiresAt),
	}
}

// Feeds returns the feeds as they stand.
func (l *Ledger) Feeds(ctx context.Context, tx store.Tx) ([]Feed, error) {
	return selectAll[Feed](ctx, l, tx, "{feeds}")
}

// Publish starts a table's feed, or changes how long it keeps new changes.
func (l *Ledger) Publish(ctx context.Context, tx store.Tx, target string, keep time.Duration) error {
	feed := Feed{ID: rand.Int64N(1<<53) + 1, Target: target, KeepSeconds: int64(keep.Seconds())}
	answer, err := l.query(ctx, tx, "UPDATE {feeds} SET keep_seconds = ? WHERE target_table = ?", store.Int(feed.KeepSeconds), store.Text(target))
	if err != nil || answer.Affected > 0 {
		return err
	}
	return l.insert(ctx, tx, "{feeds}", feed.cells())
}

// Unpublish ends a table's feed. Its changes expire as they would have.
func (l *Ledger) Unpublish(ctx context.Context, tx store.Tx, target string) error {
	return l.exec(ctx, tx, "DELETE FROM {feeds} WHERE target_table = ?", store.Text(target))
}

// ChangesAfter returns the next runs that hold changes above a number.
func (l *Ledger) ChangesAfter(ctx context.Context, tx store.Tx, feed, after int64) ([]Changes, error) {
	const pageRuns, pageBytes = 256, 256 << 10
	return selectPage[Changes](ctx, l, tx, "changes", pageRuns, pageBytes,
		"{changes} WHERE feed_id = ? AND writer = 0 AND last_number > ? ORDER BY last_number", store.Int(feed), store.Int(after))
}

// OldestChange returns the number of the first change that a feed still has, or 0.
func (l *Ledger) OldestChange(ctx context.Context, tx store.Tx, feed int64) (int64, error) {
	runs, err := l.ChangesAfter(ctx, tx, feed, 0)
	if len(runs) == 0 {
		return 0, err
	}
	return runs[0].Last - int64(bytes.Count(runs[0].Lines, []byte("\n"))) + 1, nil
}

// ExpireChanges is like ExpireSeen.
func (l *Ledger) ExpireChanges(ctx context.Context, tx store.Tx, now time.Time) (more bool, err error) {
	return l.expire(ctx, tx, "{changes}", now)
}

// Publisher adds to a feed. A nil Publisher does nothing.
type Publisher struct {
	ledger *Ledger
	feed   Feed
	writer int64
}

// NewWriter makes the number that tells one writer's unsealed changes from another's.
func NewWriter() int64 { return rand.Int64() | 1 }

// Publisher returns nil if the plan's table has no feed. Otherwise it has the plan keep what it stores.
func (l *Ledger) Publisher(ctx context.Context, tx store.Tx, plan *document.Plan, writer int64) (*Publisher, error) {
	feeds, err := selectAll[Feed](ctx, l, tx, "{feeds} WHERE target_table = ?", store.Text(l.Target(plan.Table.Name)))
	if len(feeds) == 0 {
		return nil, err
	}
	plan.KeepStored()
	return &Publisher{l, feeds[0], writer}, nil
}

// runBytes keeps a subscriber's reads small.
const runBytes = 32 << 10

// Add publishes the written records in [from, to), once Seal has been called.
func (p *Publisher) Add(ctx context.Context, tx store.Tx, b *document.Batch, from, to int) error {
	if p == nil {
		return nil
	}
	var runs []Changes
	var count int64
	for i := from; i < to; i++ {
		if !b.Outcomes[i].Written() {
			continue
		}
		if len(runs) == 0 || len(runs[len(runs)-1].Lines) > runBytes {
			runs = append(runs, Changes{})
		}
		run := &runs[len(runs)-1]
		count++
		run.Last, run.Lines = count, append(b.AppendChange(run.Lines, i), '\n')
	}
	return p.add(ctx, tx, runs)
}

// AddRefresh publishes that rows were removed to be replaced, without saying which.
func (p *Publisher) AddRefresh(ctx context.Context, tx store.Tx) error {
	if p == nil {
		return nil
	}
	return p.add(ctx, tx, []Changes{{Last: 1, Lines: []byte(`{"op":"refresh"}` + "\n")}})
}

const unsealed = " WHERE feed_id = ? AND writer = ?"

func (p *Publisher) added(ctx context.Context, tx store.Tx) (int64, error) {
	return p.ledger.number(ctx, tx, "SELECT max(last_number) FROM {changes}"+unsealed, store.Int(p.feed.ID), store.Int(p.writer))
}

func (p *Publisher) add(ctx context.Context, tx store.Tx, runs []Changes) error {
	if len(runs) == 0 {
		return nil
	}
	before, err := p.added(ctx, tx)
	if err != nil {
		return err
	}
	for i := range runs {
		run := &runs[i]
		run.Feed, run.Writer, run.Last = p.feed.ID, p.writer, before+run.Last
		run.ExpiresAt = time.Now().Add(time.Duration(p.feed.KeepSeconds) * time.Second)
	}
	return addAll(ctx, p.ledger, tx, changesTable, runs)
}

// Seal numbers the changes that tx has added. The counter stays locked until
// the commit, so numbers have no gaps and become visible in their order.
func (p *Publisher) Seal(ctx context.Context, tx store.Tx) error {
	if p == nil {
		return nil
	}
	n, err := p.added(ctx, tx)
	if err != nil || n == 0 {
		return err
	}
	l, feed := p.ledger, store.Int(p.feed.ID)
	if err := l.exec(ctx, tx, "UPDATE {feeds} SET last_number = last_number + ? WHERE id = ?", store.Int(n), feed); err != nil {
		return err
	}
	return l.exec(ctx, tx, "UPDATE {changes} SET writer = 0, last_number = last_number + coalesce((SELECT f.last_number FROM {feeds} f WHERE f.id = ?), 0) - ?"+unsealed,
		feed, store.Int(n), feed, store.Int(p.writer))
}
