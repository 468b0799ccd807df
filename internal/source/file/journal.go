package file

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// journal is a file as the engine's source: it reads the records, decides when
// bad ones stop the load, and keeps the position in the ledger.
type journal struct {
	*ledger.Cursor
	settings   *config.Load
	reader     record.Reader
	exceptions *ledger.Exceptions
	publisher  *ledger.Publisher
	whole      bool // the load is one transaction, which seals its changes at its end
	budget     int64
	limit      record.Limit
	read       ledger.Position      // after the records handed out, with those before the load's start
	ends       chan ledger.Position // of the batches that are not committed, worked out while their bytes were at hand
	end        ledger.Position      // the last that was taken from there
	total      atomic.Int64         // of the records, once the end has been read
	bytes      int                  // in the next batch

	streak, nextStreak ledger.Streak
}

// stopError is a stop for the records' sake, rather than a failure.
type stopError struct {
	error
	keepNothing bool
}

// firstBatch is small, so that bad data is met before several batches are under way.
const firstBatch = 128 << 10

func (j *journal) Next(_ context.Context, b *document.Batch) error {
	limit := j.limit
	if j.settings.BatchSize == 0 {
		limit.Bytes = min(limit.Bytes, cmp.Or(j.bytes, firstBatch))
		j.bytes = 8 * limit.Bytes
	}
	if err := j.reader.Read(&b.In, limit); err != nil {
		if err == io.EOF {
			j.total.Store(j.read.Records)
		}
		return err
	}
	load, before := j.Committed(), j.read.Records
	j.read = advance(j.read, &b.In, 0, len(b.In.Records))
	j.ends <- j.read
	b.Origin = document.Origin{
		Source: load.Source, Load: load.ID, LoadID: load.LoadID, ReceivedAt: time.Now(),
		Number: func(i int) int64 { return before + int64(i) + 1 },
	}
	return nil
}

func (j *journal) Admit(s engine.Span) (to int, stop error) {
	load, streak := j.Committed(), j.streak
	rejected := load.Rejected
	for i := s.From; i < s.To; i++ {
		outcome := s.Outcomes[i]
		if streak = streak.After(outcome); outcome.Status != document.Rejected {
			continue
		}
		rejected++
		stop := func(keepNothing bool, format string, args ...any) error {
			return stopError{fmt.Errorf("line %d: %s\n%s", s.In.Records[i].Line, outcome.Reason.Message, fmt.Sprintf(format, args...)), keepNothing}
		}
		given := j.settings.MaxRejects.Given
		switch {
		case outcome.Reason.Code == value.Unsettled:
			return s.From, unsettledError{fmt.Errorf("line %d: %s", s.In.Records[i].Line, outcome.Reason.Message)}
		case j.settings.AllOrNothing() && rejected > j.budget:
			return s.From, stop(false, "Nothing was written. Mend the record, or allow more rejects than %s with --max-rejects", humanize.Comma(j.budget))
		case j.settings.OnError == config.OnErrorStop:
			return i, stop(false, "Stopped there, as --on-error stop asks. Mend the record and run the same command again")
		case given && rejected > j.budget:
			return i, stop(false, "Stopped there, since --max-rejects allows %s. Mend the record or raise that, and run the command again", humanize.Comma(j.budget))
		case given || !streak.WrongMapping():
		case load.Read+int64(i+1-s.From) == streak.Count:
			return s.From, stop(true, "The first 1,000 records all fail so, which suggests a wrong table or mapping. Nothing was kept. "+
				"Mend the command, or go on regardless with --max-rejects unlimited")
		default:
			return i + 1, stop(false, "Stopped, since 1,000 records in a row fail so. They are kept as rejects, and the same command goes on after them; "+
				"--max-rejects unlimited would not stop")
		}
	}
	return s.To, nil
}

func (j *journal) Record(ctx context.Context, tx store.Tx, s engine.Span) error {
	next, now := j.Committed().Clone(), time.Now()
	if s.To < len(s.In.Records) {
		next.Position = advance(next.Position, &s.In, s.From, s.To)
	} else {
		for j.end.Records <= next.Records {
			j.end = <-j.ends
		}
		next.Position = j.end
	}
	next.Read += int64(s.To - s.From)
	j.nextStreak = j.streak
	var rejects []ledger.Reject
	for i := s.From; i < s.To; i++ {
		outcome := s.Outcomes[i]
		next.Count(outcome)
		if j.nextStreak = j.nextStreak.After(outcome); outcome.Status == document.Rejected {
			rejects = append(rejects, ledger.Reject{
				Load: next.ID, Target: next.Target, Source: next.Source, Line: s.In.Records[i].Line, Number: s.Number(i),
				Fault: *outcome.Reason, Raw: s.In.Raw(i), RejectedAt: now,
			})
		}
	}
	// Reading runs ahead, so the last batch mostly knows that it is, and spares a commit.
	if next.Records == j.total.Load() && !j.nextStreak.WrongMapping() {
		next.Status = ledger.Finished
	}
	if err := j.Advance(ctx, tx, next); err != nil {
		return err
	}
	if err := j.AddRejects(ctx, tx, rejects); err != nil {
		return err
	}
	if err := j.exceptions.Add(ctx, tx, s.Batch, s.From, s.To); err != nil {
		return err
	}
	if err := j.publisher.Add(ctx, tx, s.Batch, s.From, s.To); err != nil || j.whole {
		return err
	}
	return j.publisher.Seal(ctx, tx)
}

func (j *journal) Confirm() {
	j.Cursor.Confirm()
	j.streak = j.nextStreak
}
