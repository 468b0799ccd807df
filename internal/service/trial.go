package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode/deferred"
	"github.com/rowdock/rowdock/internal/store"
)

// Trial replays deferred documents in a transaction that is never committed.
type Trial struct {
	tx      store.Tx
	dialect store.Dialect
	ledger  *ledger.Ledger
	file    *config.File
	types   map[string]*config.Document
}

// BeginTrial starts a trial, which must be ended.
func BeginTrial(ctx context.Context, pool *handler.Pool, ledgerSchema string, f *config.File) (*Trial, error) {
	t := &Trial{dialect: pool.Dialect(), file: f, types: map[string]*config.Document{}}
	var err error
	if t.tx, err = pool.Hold(ctx); err != nil {
		return nil, err
	}
	if t.ledger, err = ledger.Find(ctx, t.tx, t.dialect, ledgerSchema); t.ledger == nil || err != nil {
		t.End()
		return nil, cmp.Or(err, document.Mistaken("", "no server has used %s; name the server's database with --db", pool))
	}
	return t, nil
}

// End undoes everything.
func (t *Trial) End() { t.tx.Rollback() }

// Try shows what would become of some of one source's entries, after those tried before.
func (t *Trial) Try(ctx context.Context, entries []deferred.Entry, show func(deferred.Entry, message.Result)) error {
	source := t.file.Source(entries[0].Source)
	writer := &message.Writer{
		DB: t.tx, Dialect: t.dialect, Source: source.Name, IDField: source.IDField, KeepIDs: t.file.KeepKeys, Trial: true,
		Ledger: func(context.Context) (*ledger.Ledger, error) { return t.ledger, nil },
		Settings: func(d *config.Document) config.Load {
			settings := source.Settings(d)
			asDeferred(&settings)
			return settings
		},
	}
	for len(entries) > 0 {
		messages, err := messagesOf(entries, t.typeNamed)
		for n := 0; len(messages) > 0 && err == nil; messages, entries = messages[n:], entries[n:] {
			if n, err = writer.Write(ctx, messages, nil); err != nil {
				break
			}
			for i, m := range messages[:n] {
				if m.Fate == message.Repeated {
					m.SkipAll()
				}
				show(entries[i], m.Result)
			}
		}
		if err != nil {
			return fmt.Errorf("document %d of %s: %w", entries[0].Number, source.Name, err)
		}
	}
	return nil
}

func (t *Trial) typeNamed(name string) (*config.Document, error) {
	if len(t.file.Documents) > 0 {
		return t.file.Document(name)
	} else if t.types[name] == nil {
		t.types[name] = t.file.TableType(name)
	}
	return t.types[name], nil
}
