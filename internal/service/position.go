package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/store"
)

// Positions are those of one source or published feed, for an operator. They need no running instance.
type Positions struct {
	DB     store.Beginner
	Ledger *ledger.Ledger
	Config *config.File
	Source string
}

// Place is a part as its broker and the ledger have it. At is empty for one that was never read.
type Place struct {
	broker.Span
	At ledger.Bookmark
}

func (p Positions) spans(ctx context.Context) (spans []broker.Span, err error) {
	if b := brokerOf(p.Config.Source(p.Source)); b != nil {
		return b.Spans(ctx)
	}
	for _, o := range outletsOf(p.Config) {
		if o.name == p.Source {
			spans = make([]broker.Span, 1)
			return spans, store.Transact(ctx, p.DB, func(tx store.Tx) (err error) {
				spans[0], err = o.span(ctx, p.Ledger, tx)
				return err
			})
		}
	}
	return nil, document.Mistaken("", "%s has no broker's source and no published feed of that name", p.Config.Path)
}

// List returns the source's parts.
func (p Positions) List(ctx context.Context) (places []Place, err error) {
	var stored []ledger.Bookmark
	err = store.Transact(ctx, p.DB, func(tx store.Tx) (err error) {
		stored, err = p.Ledger.Bookmarks(ctx, tx, p.Source)
		return err
	})
	if err != nil {
		return nil, err
	}
	spans, err := p.spans(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Source, err)
	}
	for _, span := range spans {
		places = append(places, Place{span, broker.Named(stored, span.Part)})
	}
	return places, nil
}

// Set stores each place's At.Position, shuts out the instance that reads it, and lets a stopped source go on.
func (p Positions) Set(ctx context.Context, places []Place) error {
	return store.Transact(ctx, p.DB, func(tx store.Tx) error {
		for _, place := range places {
			at, err := p.Ledger.Claim(ctx, tx, p.Source, place.Part)
			if at.Identity, at.Position, at.Detail = place.Identity, place.At.Position, ""; err == nil {
				_, err = p.Ledger.Move(ctx, tx, at)
			}
			if err != nil {
				return err
			}
		}
		// Setting a mode resumes its source on all instances, also if it is the one that was set.
		modes, err := p.Ledger.Modes(ctx, tx)
		if err != nil {
			return err
		}
		change := ledger.ModeChange{Source: p.Source, ChangedAt: time.Unix(1, 0)} // so old that it beats no real change
		if i := slices.IndexFunc(modes, func(m ledger.ModeChange) bool { return m.Source == p.Source }); i >= 0 {
			change.Mode, change.ChangedAt = modes[i].Mode, modes[i].ChangedAt.Add(time.Microsecond)
		}
		return p.Ledger.ChangeMode(ctx, tx, change)
	})
}
