package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/mode"
)

// Modes are the modes that are set, and those that hold.
type Modes struct {
	Default mode.Mode             `json:"default_mode"`
	System  mode.Mode             `json:"system,omitempty"`
	Sources map[string]SourceMode `json:"sources"`
}

// SourceMode is the mode that holds for a source, and the one that is set for it.
type SourceMode struct {
	mode.Ruling
	Own       mode.Mode `json:"own,omitempty"`
	ChangedAt time.Time `json:"changed_at,omitzero"`
}

// Modes returns the mode of each source that the instance knows.
func (s *Service) Modes() Modes {
	changes := s.board.Changes()
	modes := Modes{s.Config().DefaultMode, mode.Mode(changes[mode.System].Mode), map[string]SourceMode{}}
	add := func(name string) {
		ruling, _ := s.board.Of(name)
		modes.Sources[name] = SourceMode{ruling, mode.Mode(changes[name].Mode), changes[name].ChangedAt.UTC()}
	}
	for name, change := range changes {
		if name != mode.System && change.Mode != "" {
			add(name)
		}
	}
	for _, c := range s.allSources() {
		add(c.name)
	}
	return modes
}

// ModeSet says what setting a mode did.
type ModeSet struct {
	Source string `json:"source"`
	mode.Ruling
	// Shared says that the database has the change, so that other instances follow.
	Shared bool `json:"shared"`
	// Known says that the source is configured or has posted, so that its name is no slip.
	Known bool `json:"known"`
}

// SetMode sets the mode of a source or of mode.System, or with the empty one
// clears it. If that closes anything, it returns when the writes in flight have ended.
func (s *Service) SetMode(ctx context.Context, name string, m mode.Mode) (ModeSet, error) {
	if m == mode.Defer && s.fleeting {
		return ModeSet{}, ErrFleeting
	}
	unsaved := s.board.Set(name, m)
	s.Log.Info("a mode was set", "source", name, "mode", cmp.Or(m, "none"))
	s.resume(name)
	if err := s.board.Drain(ctx, name); err != nil {
		return ModeSet{}, err
	}
	set := ModeSet{Source: name, Shared: s.outage.Load() == nil && s.sync() == nil}
	set.Known = name == mode.System || slices.ContainsFunc(s.allSources(), func(c *source) bool { return c.name == name })
	if set.Ruling, _ = s.board.Of(name); set.Shared {
		unsaved = nil
	}
	s.poke()
	return set, unsaved
}

// resume lets a stopped source go on, or with mode.System all of them.
func (s *Service) resume(name string) {
	for _, c := range s.allSources() {
		if c.name == name || name == mode.System {
			c.resume()
		}
	}
}

// whenClosed calls interrupt if a source is closed before ctx ends.
func (s *Service) whenClosed(ctx context.Context, name string, interrupt func()) {
	for ctx.Err() == nil {
		ruling, changed := s.board.Of(name)
		if ruling.Mode != mode.Open {
			interrupt()
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
