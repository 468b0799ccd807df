package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/source/folder"
	"github.com/rowdock/rowdock/internal/store"
)

// inbox loads the files of a watched folder, one at a time.
type inbox struct {
	*Service
	source   *source
	watcher  *folder.Watcher
	document *config.Document
	settings config.Load
	previous file.Previous // within a round
	fitted   bool          // the last file was loaded, so the table needs no look of its own
}

func watchFolder(ctx context.Context, s *Service, u *setup, c *source) (err error) {
	configured := u.Source(c.name)
	rest := min(max(configured.Folder.Settle/2, shortPause), 500*time.Millisecond)
	in := inbox{Service: s, source: c, document: configured.Types[0], settings: configured.Settings(configured.Types[0])}
	in.settings.RetryFor = math.MaxInt64 // an outage fails no file, however long it is
	for in.watcher == nil {
		if in.watcher, err = folder.Watch(configured.Folder); err != nil {
			return err
		}
		if c.standBy(in.watcher == nil); in.watcher == nil && !broker.Sleep(ctx, rest, nil) {
			return nil
		}
	}
	defer in.watcher.Close()
	for {
		if err := in.round(ctx); err != nil || !broker.Sleep(ctx, rest, nil) {
			return err
		}
	}
}

// round takes the files that are complete now.
func (in *inbox) round(ctx context.Context) error {
	// A commit's check does not see every change of a table, and comes too late for one that can no longer roll back.
	in.previous = file.Previous{}
	names, waiting, err := in.watcher.Look()
	if in.source.showLag(int64(waiting)); err == nil && names == nil {
		in.source.mended()
	}
	for i, name := range names {
		if ruling, _ := in.board.Of(in.source.name); err != nil || ctx.Err() != nil || paused(ruling) {
			break
		}
		err = in.take(ctx, name)
		in.source.showLag(int64(waiting - i - 1))
	}
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

var errClosed = errors.New("the source was closed")

func (in *inbox) take(ctx context.Context, name string) error {
	ruling := in.board.Enter(in.source.name)
	if ruling.Mode == mode.Open {
		defer in.board.Leave(in.source.name)
	} else if !discards(ruling) {
		return errClosed
	}
	path, err := in.watcher.Take(name)
	if path == "" || err != nil {
		return err
	}
	place, more := folder.Done, Counts{Messages: 1}
	var cause error
	if discards(ruling) {
		place, more.Discarded = folder.Discarded, 1
	} else if cause, err = in.load(ctx, path, &more.Counts); err != nil {
		return err
	} else if cause != nil {
		place, more.Failed = folder.Failed, 1
		in.source.fail(fmt.Errorf("%s is moved to %s: %w", filepath.Base(path), place, cause))
	} else {
		in.source.log.Info("a file was loaded", "file", filepath.Base(path), "written", more.Written, "rejected", more.Rejected, "skipped", more.Skipped)
	}
	in.source.count(in.document.Name, func(c *Counts) { c.add(more) })
	in.source.mended()
	in.poke()
	return in.watcher.File(path, place, cause)
}

// load gives a fault if the file is to blame, and an error if it must be tried again.
func (in *inbox) load(ctx context.Context, path string, counts *message.Counts) (fault, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go in.whenClosed(ctx, in.source.name, func() { cancel(errClosed) })
	if !in.fitted {
		if err := in.fits(ctx); err != nil {
			return nil, err
		}
	}
	inputs, notes, fault := file.Find(ctx, path, in.settings.Reading)
	in.warn(path, notes)
	for _, input := range inputs {
		if fault == nil {
			fault = in.loadOne(ctx, input, counts)
		}
		input.Close()
	}
	in.fitted = fault == nil
	_, denied := errors.AsType[store.Denied](fault)
	failed, disk := errors.AsType[*fs.PathError](fault)
	disk = disk && (failed.Path != path || !errors.Is(failed, fs.ErrPermission)) // one closed file must not block the others
	switch {
	case fault == nil:
		return nil, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case denied || disk || store.IsTransient(fault):
		return nil, fmt.Errorf("%s: %w", filepath.Base(path), fault)
	}
	return fault, in.fits(ctx)
}

func (in *inbox) loadOne(ctx context.Context, input *file.Input, counts *message.Counts) error {
	loader := file.Loader{
		Pool: in.source.pool(), LedgerSchema: in.LedgerSchema, Settings: in.settings, Input: input, Previous: &in.previous,
		Say: func(format string, args ...any) { in.source.fail(fmt.Errorf(format, args...)) },
	}
	report, err := loader.Run(ctx)
	if in.warn(input.Path, report.Notes); report.AlreadyLoaded {
		counts.Add(message.Counts{Read: report.Read, Skipped: report.Read})
	} else {
		counts.Add(message.Counts{Read: report.Read, Written: report.Written, Rejected: report.Rejected, Skipped: report.Skipped})
	}
	return err
}

func (in *inbox) warn(path string, notes []string) {
	for _, note := range notes {
		in.source.log.Warn(note, "file", filepath.Base(path))
	}
}

// fits finds what would fail every file, such as a missing table.
func (in *inbox) fits(ctx context.Context) error {
	return in.Books(ctx, func(ctx context.Context, _ *ledger.Ledger, tx store.Tx) error {
		d := *in.document
		d.Load = in.settings
		_, err := bindFiles(ctx, tx, &d, in.Pool.Dialect())
		return err
	})
}
