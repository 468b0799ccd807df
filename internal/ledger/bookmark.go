package ledger

import (
	"context"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Bookmark is a row of rowdock_positions: how far one ordered part of a source has been written.
type Bookmark struct {
	ID           int64
	Source, Part string
	Identity     string // of the stream, so that a new one under the old name is noticed
	Position     int64
	Detail       string // whatever else the source needs to trust the position
	MovedAt      time.Time

	// Version goes up with each claim and each move.
	Version int64
}

func (b *Bookmark) cells() []cell {
	var text value.Type
	return []cell{
		intCell("id", &b.ID), textCell("source", shortText, &b.Source), textCell("part", shortText, &b.Part),
		textCell("identity", text, &b.Identity), intCell("position", &b.Position), textCell("detail", text, &b.Detail),
		timeCell("moved_at", &b.MovedAt), intCell("version", &b.Version),
	}
}

// Bookmarks returns a source's bookmarks.
func (l *Ledger) Bookmarks(ctx context.Context, tx store.Tx, source string) ([]Bookmark, error) {
	return selectAll[Bookmark](ctx, l, tx, "{positions} WHERE source = ? ORDER BY id", store.Text(source))
}

// Claim returns a bookmark, new or as last committed, and shuts out whoever had
// it before. It waits for a commit that is under way, so it also settles one in doubt.
func (l *Ledger) Claim(ctx context.Context, tx store.Tx, source, part string) (Bookmark, error) {
	const this = " WHERE source = ? AND part = ?"
	args := []store.Arg{store.Text(source), store.Text(part)}
	answer, err := l.query(ctx, tx, "UPDATE {positions} SET version = version + 1"+this, args...)
	if err == nil && answer.Affected == 0 {
		err = l.insert(ctx, tx, "{positions}", (&Bookmark{Source: source, Part: part, MovedAt: time.Now()}).cells()[1:])
	}
	if err != nil {
		return Bookmark{}, err
	}
	found, err := selectAll[Bookmark](ctx, l, tx, "{positions}"+this, args...)
	if len(found) == 0 {
		return Bookmark{}, missing(positionsTable, err)
	}
	return found[0], nil
}

// Move stores next, a claimed bookmark with a new position, and returns it as
// it will be once tx commits. It gives ErrOvertaken if another process has claimed it since.
func (l *Ledger) Move(ctx context.Context, tx store.Tx, next Bookmark) (Bookmark, error) {
	next.Version, next.MovedAt = next.Version+1, time.Now()
	cells := next.cells()[3:]
	answer, err := l.query(ctx, tx, "UPDATE {positions} SET "+l.list(cells, " = ?")+" WHERE id = ? AND version = ?",
		append(argsOf(cells), store.Int(next.ID), store.Int(next.Version-1))...)
	if err == nil && answer.Affected == 0 {
		err = ErrOvertaken
	}
	return next, err
}
