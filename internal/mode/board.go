package mode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/state"
)

// Board holds the modes of one instance, with a copy in a file, and knows which writes are in flight.
type Board struct {
	path   string
	saving sync.Mutex // orders changes

	mu        sync.Mutex
	changes   map[string]ledger.ModeChange // replaced, never changed
	otherwise Mode
	inFlight  map[string]int
	changed   chan struct{} // closed at the next change of a mode
	drained   chan struct{} // if not nil, closed when a source's last write ends
}

// OpenBoard starts from the copy in a file, if there is one.
func OpenBoard(path string) (*Board, error) {
	b := &Board{path: path, changes: map[string]ledger.ModeChange{}, otherwise: Open, inFlight: map[string]int{}, changed: make(chan struct{})}
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	} else if err == nil {
		err = json.Unmarshal(saved, &b.changes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; restore it, or remove it to take the modes from the database", path, err)
	}
	return b, nil
}

func (b *Board) ruling(source string) Ruling {
	return rule(Mode(b.changes[source].Mode), Mode(b.changes[System].Mode), b.otherwise)
}

// Of returns a source's mode, and a channel that is closed when any mode changes.
func (b *Board) Of(source string) (Ruling, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.ruling(source), b.changed
}

// Enter returns a source's mode. If that is Open, a write is in flight until Leave is called.
func (b *Board) Enter(source string) Ruling {
	b.mu.Lock()
	defer b.mu.Unlock()
	ruling := b.ruling(source)
	if ruling.Mode == Open {
		b.inFlight[source]++
	}
	return ruling
}

// Leave ends a write.
func (b *Board) Leave(source string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inFlight[source]--; b.inFlight[source] == 0 && b.drained != nil {
		close(b.drained)
		b.drained = nil
	}
}

// Drain waits until the source, or with System any source, has no write in flight while it is closed.
func (b *Board) Drain(ctx context.Context, source string) error {
	for {
		b.mu.Lock()
		busy := false
		for name, n := range b.inFlight {
			busy = busy || n > 0 && (name == source || source == System) && b.ruling(name).Mode != Open
		}
		if b.drained == nil {
			b.drained = make(chan struct{})
		}
		drained, changed := b.drained, b.changed
		b.mu.Unlock()
		if !busy {
			return nil
		}
		select {
		case <-drained:
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// SetDefault sets the mode of sources that have no other.
func (b *Board) SetDefault(m Mode) { b.change(func() { b.otherwise = m }) }

func (b *Board) change(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
	close(b.changed)
	b.changed = make(chan struct{})
}

// Changes returns the last change for each source that has had one.
func (b *Board) Changes() map[string]ledger.ModeChange {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.changes
}

// Set sets a source's mode, or clears it with the empty one. The mode holds even if the copy cannot be saved.
func (b *Board) Set(source string, m Mode) error {
	b.saving.Lock()
	defer b.saving.Unlock()
	changes := maps.Clone(b.Changes())
	// What an operator does now must win over what it replaces, whatever another instance's clock said.
	at := time.UnixMicro(max(time.Now().UnixMicro(), changes[source].ChangedAt.UnixMicro()+1))
	changes[source] = ledger.ModeChange{Source: source, Mode: string(m), ChangedAt: at}
	return b.adopt(changes)
}

// Merge takes the database's changes where they are newer, and returns those of the board that are newer still.
func (b *Board) Merge(stored []ledger.ModeChange) (newer []ledger.ModeChange, err error) {
	b.saving.Lock()
	defer b.saving.Unlock()
	changes, ahead, behind := maps.Clone(b.Changes()), maps.Clone(b.Changes()), false
	for _, change := range stored {
		own := changes[change.Source]
		if own.ChangedAt.After(change.ChangedAt) {
			continue
		}
		delete(ahead, change.Source)
		if own.Mode != change.Mode || !own.ChangedAt.Equal(change.ChangedAt) {
			changes[change.Source], behind = change, true
		}
	}
	if behind {
		err = b.adopt(changes)
	}
	return slices.Collect(maps.Values(ahead)), err
}

func (b *Board) adopt(changes map[string]ledger.ModeChange) error {
	b.change(func() { b.changes = changes })
	saved, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	return state.WriteFile(b.path, saved)
}
