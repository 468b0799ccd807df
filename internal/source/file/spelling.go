package file

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// A load into an existing table starts without a pass over its input, which
// clean files never need. The first value that depends on its column's
// spelling stops the attempt; the next one makes the pass, and resumes.

// unsettledError is the stop at such a value.
type unsettledError struct{ error }

// spellingState is how far a load has come with that.
type spellingState struct {
	wanted, done bool
	notes        []string
}

// NoteFormat tells the settings what the input's format means for its values.
func NoteFormat(s *config.Load, r *format.Reader) {
	s.Semicolons, s.Elements = r.Replay.Semicolons(), r.Format == format.XML
}

// settlesAfter reports whether an attempt's error calls for the pass, and if so asks for it.
func (l *Loader) settlesAfter(err error) bool {
	_, unsettled := errors.AsType[unsettledError](err)
	l.spelling.wanted = l.spelling.wanted || unsettled
	return unsettled && !l.spelling.done && l.Input.repeatable()
}

// settle makes the pass for an existing table, if it is needed.
func (a *attempt) settle(ctx context.Context) error {
	s := &a.Settings
	var loaded int64
	if earlier := cmp.Or(a.resume, a.extends); earlier != nil {
		var stored document.Spellings
		if err := json.Unmarshal([]byte(earlier.Settings), &stored); err != nil {
			return err
		}
		// The rest must be read as the start was, even where it looks plain.
		if loaded = earlier.Records; len(stored.Settled) > 0 {
			loaded, a.spelling.wanted = 0, true
		}
	}
	lists := s.Elements && slices.ContainsFunc(a.table.Columns, func(c *store.Column) bool { return c.Type.Kind == value.JSON })
	if a.spelling.done || !a.spelling.wanted && !lists {
		return nil
	}
	reader, err := a.Input.Records(ctx, s.Reading)
	if err != nil {
		return err
	}
	found, err := s.Settle(ctx, reader, a.table, a.dialect, loaded)
	a.spelling.done, a.spelling.notes = err == nil, append(a.spelling.notes, found.Notes...)
	if err != nil && loaded > 0 { // something has been written, so this is no mere misuse
		return errors.New(err.Error())
	}
	return err
}
