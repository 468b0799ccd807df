package message

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// Writer writes one source's messages, one transaction at a time.
type Writer struct {
	DB      store.Beginner
	Dialect store.Dialect
	// Ledger is asked before each transaction. Another answer makes the writer look at all tables anew.
	Ledger func(context.Context) (*ledger.Ledger, error)

	Source string
	// Settings says how the source writes a type. The first type of a message decides what its bad records do.
	Settings func(*config.Document) config.Load
	IDField  string
	KeepIDs  time.Duration
	// Unattended says that no sender sees the results, so that a wrong mapping must stop the source.
	Unattended bool
	// Trial says that DB is a transaction that will be undone. Nothing is then defined or published, since some databases would commit that.
	Trial bool
	// Committed, if not nil, is told what each commit did for a type.
	Committed func(d *config.Document, c Counts)

	ledger  *ledger.Ledger
	feedKey int64
	kinds   map[*config.Document]*kind
	stride  int // after a failure: how many messages to try together
	novel   int // commits in a row whose ids were all new
	streak  ledger.Streak
	rejects int64 // so far
	ahead   *commit
}

// Mark moves a source's position past the first n messages, in the transaction that writes them.
type Mark func(ctx context.Context, tx store.Tx, n int) error

// ErrUnsure is in the error of a commit that was sent and not answered.
var ErrUnsure = errors.New("it is not known whether the commit succeeded")

// Stop is an end for the records' sake, rather than a failure. The messages
// that Write counts beside it are committed.
type Stop struct{ error }

// errAgain asks for another attempt, which knows more than this one.
var errAgain = errors.New("the messages must be read again")

// Write commits the first n messages, as many as make one transaction, and
// gives each its Result. mark may be nil.
//
// After any error but a Stop nothing is committed, unless the error is
// ErrUnsure, and n is how many messages were tried. A store.Transient calls for
// another try, which is safe for messages that have an ID or a mark.
func (w *Writer) Write(ctx context.Context, messages []*Message, mark Mark) (n int, err error) {
	current, err := w.Ledger(ctx)
	if err != nil {
		return len(messages), err
	} else if current != w.ledger {
		w.ledger, w.kinds, w.feedKey = current, map[*config.Document]*kind{}, ledger.NewWriter()
	}
	if w.stride *= 2; w.stride > len(messages) {
		w.stride = 0
	} else if w.stride > 0 {
		messages = messages[:unitAt(messages, w.stride-1)]
	}
	c := &commit{Writer: w, ctx: ctx, messages: messages, mark: mark, surveyed: map[*kind]int{}}
	for attempts := 0; ; {
		stale := len(w.kinds) > 0
		err := c.attempt()
		_, stopped := errors.AsType[Stop](err)
		switch {
		case err == nil || stopped || store.IsTransient(err) || errors.Is(err, ledger.ErrOvertaken) || ctx.Err() != nil:
			return c.n, err
		case errors.Is(err, errAgain):
			continue
		}
		// Whatever went wrong may have been mended, or caused, by a change of the tables; or caused by a repeat.
		clear(w.kinds)
		w.novel = 0
		if attempts++; attempts < store.MaxChanges && (stale || errors.Is(err, store.ErrSchemaChanged)) {
			continue
		}
		// One message may have caused it, and must not take the others with it.
		w.stride = max(1, c.n/2)
		half := unitAt(c.messages, w.stride-1)
		if _, mistaken := errors.AsType[*document.Mistake](err); mistaken || half >= c.n {
			return c.n, err
		}
		c.messages = c.messages[:half]
	}
}

// unitAt returns the end of the messages that are bound to the one at from.
func unitAt(messages []*Message, from int) int {
	for from++; from < len(messages) && messages[from].Bound; from++ {
	}
	return from
}

// judge says whether the rejects so far must stop the source.
func (w *Writer) judge(budget config.Budget, longest ledger.Streak) error {
	switch {
	case !w.Unattended:
	case budget.Given && budget.Percent == "" && w.rejects > budget.Count:
		return Stop{fmt.Errorf("it has had more than the %d rejects that max_rejects allows; they are kept", budget.Count)}
	case !budget.Given && longest.WrongMapping():
		w.streak = ledger.Streak{}
		return Stop{fmt.Errorf("1,000 records in a row fail for one cause (%s), which suggests a wrong mapping. They are kept as rejects; "+
			"mend the mapping, or go on regardless with max_rejects: unlimited", longest.Cause)}
	}
	return nil
}
