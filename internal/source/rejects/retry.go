package rejects

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// Retry applies rejects again. One that succeeds is closed in the transaction that writes it.
type Retry struct {
	Selection
	Dialect   store.Dialect
	Given     config.Given // over each load's stored settings
	Edits     *Edits       // if not nil, only the rejects in it are retried
	Overwrite bool
	// Today, if not nil, returns the settings that now hold for a source's document type, if it still has it.
	Today  func(source, document string) (config.Load, bool)
	Notify func(err error, wait time.Duration)

	// Tally counts what has been retried.
	Tally ledger.Tally
}

// Run retries the rejects load by load, oldest first.
func (r *Retry) Run(ctx context.Context) error {
	r.Tally.Skips = ledger.Skips{}
	loads, err := r.loads(ctx)
	for _, load := range loads {
		var settings config.Load
		if settings, err = settingsOf(load); err != nil {
			break
		}
		if r.Today != nil && load.Status == ledger.Served {
			if today, ok := r.Today(load.Source, load.Name); ok {
				today.Reading, today.Semicolons, today.Elements, today.Settled = settings.Reading, settings.Semicolons, settings.Elements, settings.Settled
				settings, load.Target = today, ""
			}
		}
		settings = r.Given.Over(settings)
		if err = settings.Complete(); err != nil {
			break
		}
		s := &source{retry: r, open: r.Selection, settings: settings, parser: parser{options: settings.Reading}}
		s.open.Filter.Load, s.header, s.table = load.ID, s.parser.header(), r.Ledger.Table(load.Target)
		if load.Target == "" {
			s.table = store.ParseName(settings.Table)
		}
		if err = s.finish(ctx, engine.Retry{For: settings.RetryFor, Notify: r.Notify}); err != nil {
			break
		}
	}
	return err
}

// source is one load's open rejects, as the engine's source.
type source struct {
	*ledger.Cursor
	retry     *Retry
	open      Selection
	settings  config.Load
	parser    parser
	header    []string
	table     store.Name
	publisher *ledger.Publisher

	ends     []int64         // of the pages that are left
	done     int64           // the last reject whose retry is committed
	page     []ledger.Reject // the next to hand out; one page is one run of the engine
	retried  []ledger.Reject // those handed out and not yet committed
	records  []parsed
	recorded []document.Outcome
}

// finish starts again from what the database says whenever the load or its table has been changed by others.
func (s *source) finish(ctx context.Context, retry engine.Retry) (err error) {
	s.open.Outage = retry
	if s.ends, err = s.open.pages(ctx); err != nil {
		return err
	}
	for changes := 0; ; {
		err := retry.Do(ctx, func() error { return s.run(ctx, retry) })
		if errors.Is(err, store.ErrSchemaChanged) && changes < store.MaxChanges {
			changes++
		} else if !errors.Is(err, ledger.ErrOvertaken) {
			return err
		}
	}
}

func (s *source) run(ctx context.Context, retry engine.Retry) error {
	for len(s.ends) > 0 {
		var plan *document.Plan
		var read []ledger.Reject
		err := store.Transact(ctx, s.open.DB, func(tx store.Tx) error {
			// The load is read first: whoever changes a reject after that moves the load too.
			load, err := s.open.Ledger.Cursor(ledger.Load{ID: s.open.Filter.Load}).Current(ctx, tx)
			if err != nil {
				return err
			}
			s.Cursor = s.open.Ledger.Cursor(load)
			if read, err = s.open.Ledger.RejectsUpTo(ctx, tx, s.open.Filter, s.done, s.ends[0]); len(read) == 0 {
				return err
			}
			read = s.take(read)
			plan, err = s.bind(ctx, tx)
			return err
		})
		if err != nil {
			return err
		} else if len(read) == 0 {
			s.done, s.ends = s.ends[0], s.ends[1:]
			continue
		}
		e := engine.Engine{
			DB: s.open.DB, Dialect: s.retry.Dialect, Plan: plan, Source: s, Retry: retry,
			BulkSize: s.settings.BulkSize, PreCommit: s.settings.PreCommit,
		}
		if err := e.Run(ctx); err != nil {
			return err
		}
		s.done = read[len(read)-1].ID
	}
	return nil
}

// take makes the page of those rejects that are to be retried, and parses them. It returns
// the ones that it has looked at, which are not all if their fields have too many names for one batch.
func (s *source) take(read []ledger.Reject) []ledger.Reject {
	s.page, s.records = nil, nil
	var fields names
	for i, reject := range read {
		if len(fields.list) > record.MaxNames {
			read = read[:i]
			break
		}
		if s.retry.Edits == nil {
			s.page, s.records = append(s.page, reject), append(s.records, s.parser.reject(reject))
		} else if _, edited := s.retry.Edits.records[reject.ID]; edited {
			s.page = append(s.page, reject)
			s.records = append(s.records, s.retry.Edits.apply(reject.ID, s.parser.reject(reject), &s.parser, s.header != nil))
		} else {
			continue
		}
		fields.numbers(s.records[len(s.records)-1])
	}
	s.retried = s.page
	return read
}

// bind makes the plan for the page.
func (s *source) bind(ctx context.Context, tx store.Tx) (*document.Plan, error) {
	name := s.table
	table, err := tx.Describe(ctx, name)
	if err != nil {
		return nil, err
	} else if table == nil {
		return nil, document.NoTable(name.Table)
	}
	var all document.Batch
	s.fill(&all, len(s.page))
	if s.settings.Extra == document.ExtraAdd {
		found, err := s.settings.Survey(ctx, all.In.Reader(), table, s.retry.Dialect)
		if err == nil {
			table, err = store.Extend(ctx, tx, s.retry.Dialect, table, &store.Table{Columns: found.Columns})
		}
		if err != nil {
			return nil, err
		}
	}
	var header []string
	if slices.Equal(all.In.Names, s.header) {
		header = s.header
	}
	plan, err := s.settings.Bind(ctx, tx, table, header, s.retry.Dialect)
	if err != nil {
		return nil, err
	}
	if s.publisher, err = s.Publisher(ctx, tx, plan, ledger.NewWriter()); err != nil {
		return nil, err
	}
	if plan.Retrying = true; s.retry.Overwrite || plan.Guards != nil {
		return plan, nil
	}
	plan.Convert(&all)
	for i, outcome := range all.Outcomes {
		if outcome.Status == document.Pending && all.Rows.Overwrites(int32(i)) {
			return nil, document.Mistaken("", "reject %d would change a row of %s that later records may have changed since; "+
				"guard against that with --version-column, or accept it with --overwrite", s.page[i].ID, name.Table)
		}
	}
	return plan, nil
}

// fill puts the first n records of the page into b.
func (s *source) fill(b *document.Batch, n int) {
	load, rejects := s.Committed(), s.page[:n]
	b.In.Reset()
	fields := names{list: slices.Clip(s.header)}
	for i, reject := range rejects {
		fields.put(&b.In, reject.Line, s.records[i])
	}
	b.Origin = document.Origin{
		Source: load.Source, Load: load.ID, LoadID: load.LoadID, ReceivedAt: time.Now(),
		Number: func(i int) int64 { return rejects[i].Number },
	}
	if load.Status == ledger.Served {
		b.Envelope = func(i int) *document.Envelope { return document.DecodeEnvelope(rejects[i].Envelope) }
	}
}

func (s *source) Next(_ context.Context, b *document.Batch) error {
	n := len(s.page)
	if n == 0 {
		return io.EOF
	} else if s.settings.BatchSize > 0 {
		n = min(n, s.settings.BatchSize)
	}
	s.fill(b, n)
	s.page, s.records = s.page[n:], s.records[n:]
	return nil
}

func (s *source) Admit(span engine.Span) (int, error) { return span.To, nil }

func (s *source) Record(ctx context.Context, tx store.Tx, span engine.Span) error {
	s.recorded = slices.Clone(span.Outcomes[span.From:span.To])
	next, rejects := s.Committed().Clone(), slices.Clone(s.retried[:len(s.recorded)])
	for i, outcome := range s.recorded {
		if next.Status != ledger.Served {
			next.Rejected--
			next.Count(outcome)
		}
		switch outcome.Status {
		case document.Rejected:
			rejects[i].Fault = *outcome.Reason
		case document.Skipped:
			rejects[i].Resolution = "skipped"
		default:
			rejects[i].Resolution = "written"
		}
	}
	if err := s.Advance(ctx, tx, next); err != nil {
		return err
	}
	if err := s.Settle(ctx, tx, rejects); err != nil {
		return err
	}
	if err := s.publisher.Add(ctx, tx, span.Batch, span.From, span.To); err != nil {
		return err
	}
	return s.publisher.Seal(ctx, tx)
}

func (s *source) Confirm() {
	s.Cursor.Confirm()
	for _, outcome := range s.recorded {
		s.retry.Tally.Read++
		s.retry.Tally.Count(outcome)
	}
	s.done, s.retried = s.retried[len(s.recorded)-1].ID, s.retried[len(s.recorded):]
}
