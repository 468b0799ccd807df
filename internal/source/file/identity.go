package file

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
)

// A file's content is its header and the bytes of its records. Line ends, blank
// lines and compression are not part of it.

// start is the position before the first record.
func start(header []string) ledger.Position {
	return ledger.Position{Digest: xxh3.HashString(strings.Join(header, "\x00"))}
}

// advance moves a position past the records [from, to).
func advance(p ledger.Position, b *record.Batch, from, to int) ledger.Position {
	if p.Records == 0 {
		p.First = xxh3.Hash(b.Raw(from))
	}
	for i := from; i < to; i++ {
		p.Digest = xxh3.HashSeed(b.Raw(i), p.Digest)
	}
	p.Records, p.Last, p.OpenLength = p.Records+int64(to-from), xxh3.Hash(b.Raw(to-1)), 0
	if int(b.Records[to-1].End) == len(b.Data) {
		p.OpenLength = int64(len(b.Raw(to - 1)))
	}
	return p
}

// walker passes over an input without loading it.
type walker struct {
	reader record.Reader
	batch  record.Batch
	at     ledger.Position
}

func newWalker(r record.Reader) *walker { return &walker{reader: r, at: start(r.Header())} }

// to moves on to just after the n-th record, and reports whether there is one.
func (w *walker) to(ctx context.Context, n int64) (reached bool, err error) {
	for w.at.Records < n {
		err := cmp.Or(ctx.Err(), w.reader.Read(&w.batch, record.Limit{Records: int(min(n-w.at.Records, math.MaxInt32)), Bytes: 256 << 10}))
		if err == io.EOF {
			return false, nil
		} else if err != nil {
			return false, err
		}
		w.at = advance(w.at, &w.batch, 0, len(w.batch.Records))
	}
	return true, nil
}

// likeness is how a file compares with an earlier load.
type likeness struct {
	ledger.Load
	prefix    bool  // the file starts with all that the load committed
	continues int64 // or would, but the line given here has grown
}

// compare reads the file as far as is needed to tell it from the earlier loads.
// end is after its last record, unless an unfinished load matches first.
func compare(ctx context.Context, r record.Reader, history []ledger.Load, name string) (likes []likeness, end ledger.Position, err error) {
	for _, load := range history {
		likes = append(likes, likeness{Load: load})
	}
	byLength := make([]*likeness, len(likes))
	for i := range likes {
		byLength[i] = &likes[i]
	}
	slices.SortStableFunc(byLength, func(a, b *likeness) int { return int(a.Records - b.Records) })

	w := newWalker(r)
	var before ledger.Position
	for _, like := range byLength {
		if w.at.Records < like.Records {
			if _, err := w.to(ctx, like.Records-1); err != nil {
				return nil, end, err
			}
			before = w.at
			if reached, err := w.to(ctx, like.Records); !reached {
				return likes, w.at, err
			}
		}
		last := w.batch.Raw(0)
		if like.prefix = w.at.Digest == like.Digest; like.OpenLength > 0 && int64(len(last)) > like.OpenLength &&
			xxh3.HashSeed(last[:like.OpenLength], before.Digest) == like.Digest {
			like.continues = w.batch.Records[0].Line
		}
	}
	if longest := byLength[len(byLength)-1]; longest.prefix && longest.Status == ledger.Unfinished && longest.Name == name {
		return likes, ledger.Position{}, nil // a live stream may never end
	}
	_, err = w.to(ctx, math.MaxInt64)
	return likes, w.at, err
}

// decision is what to do with a file.
type decision struct {
	same    *ledger.Load // it is this finished load
	resume  *ledger.Load // it goes on with this unfinished one
	extends *ledger.Load // it is a new load of the records after this one's
	abandon *ledger.Load // it is a new load in place of this unfinished one
}

// decide applies the rules of what counts as the same load. The first that fits decides.
// accumulates says that loading a record twice would do harm, and onlyLatest that
// a later load of the same name has replaced what an earlier one wrote.
func decide(likes []likeness, end ledger.Position, name string, accumulates, onlyLatest bool) (decision, error) {
	var named, others []likeness
	for _, like := range slices.Backward(likes) {
		if like.Name != name {
			others = append(others, like)
		} else if !onlyLatest || named == nil {
			named = append(named, like)
		}
	}
	find := func(likes []likeness, fits func(likeness) bool) *likeness {
		if i := slices.IndexFunc(likes, fits); i >= 0 {
			return &likes[i]
		}
		return nil
	}

	if like := find(named, func(l likeness) bool { return l.Status == ledger.Finished && l.prefix && l.Records == end.Records }); like != nil {
		return decision{same: &like.Load}, nil
	}
	if like := find(named, func(l likeness) bool { return l.Status == ledger.Unfinished }); like != nil {
		switch {
		case like.prefix:
			return decision{resume: &like.Load}, nil
		case accumulates:
			return decision{}, fmt.Errorf("an unfinished load of %s has committed %d records, and this file does not start with them; "+
				"put them back as they were to resume, or %s", name, like.Records, again)
		}
		return decision{abandon: &like.Load}, nil
	}
	// The newest is the longest, since each extends the one before.
	if like := find(named, func(l likeness) bool { return l.prefix || l.continues > 0 }); like != nil {
		if like.continues > 0 {
			return decision{}, fmt.Errorf("line %d has grown since it was loaded %s, so the file was still being written then; "+
				"mend that row in the table and load the later lines from a file of their own, or %s", like.continues, when(like.Load), again)
		}
		// If a longer version has been loaded too, the records after this one are not all new.
		if find(named, func(l likeness) bool { return l.First == end.First && l.ID > like.ID }) == nil {
			return decision{extends: &like.Load}, nil
		}
	}
	if !accumulates {
		return decision{}, nil
	}
	if like := find(named, func(l likeness) bool { return l.First == end.First || l.Last == end.Last }); like != nil {
		return decision{}, errEdited(like.Load)
	}
	if like := find(others, func(l likeness) bool { return l.prefix && (l.Records == end.Records || l.Status == ledger.Unfinished) }); like != nil {
		return decision{}, fmt.Errorf("the same content was loaded from %s %s; %s", like.Source, when(like.Load), again)
	}
	return decision{}, nil
}

const again = "to load it all the same, give a new --run-key"

func errEdited(original ledger.Load) error {
	return fmt.Errorf("this looks like an edited copy of the file loaded %s, and loading it would repeat records; "+
		"to load mended records use rowdock rejects retry, or %s", when(original), again)
}

func when(load ledger.Load) string { return "at " + load.LatestAt.UTC().Format(time.DateTime) + " UTC" }
