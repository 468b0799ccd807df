package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/rowdock/rowdock/internal/group"
	"github.com/rowdock/rowdock/internal/query"
	"github.com/rowdock/rowdock/internal/store"
)

// lookup is one read by key. Beginning a transaction and checking its tables
// cost more than such a read, so those that wait together share one.
type lookup struct {
	key      []string
	document []byte
	err      error
}

// Get returns the document that has a key.
func (s *Service) Get(ctx context.Context, typeName string, key []string) ([]byte, error) {
	u := s.setup.Load()
	if _, err := s.typeNamed(ctx, u, typeName, false); err != nil {
		return nil, err
	}
	u.mu.Lock()
	queue := u.lookups[typeName]
	if queue == nil {
		queue = &group.Queue[*lookup]{Commit: func(waiting []*lookup) int { return s.lookUp(typeName, waiting) }}
		u.lookups[typeName] = queue
	}
	u.mu.Unlock()
	l := &lookup{key: key}
	queue.Submit(l)
	return l.document, l.err
}

// lookUp answers the first of the waiting reads.
func (s *Service) lookUp(typeName string, waiting []*lookup) (done int) {
	const most = 256
	for waiting = waiting[:min(len(waiting), most)]; ; waiting = waiting[:max(1, done)] {
		_, err := s.Documents(context.Background(), typeName, func(ctx context.Context, r *query.Reader) (_ []byte, err error) {
			done, err = answerAll(ctx, r, waiting)
			return nil, err
		})
		// Any other error may be one reader's, and has ended the transaction for all.
		if err == nil || len(waiting) == 1 || store.IsTransient(err) {
			for _, l := range waiting {
				l.err = cmp.Or(err, l.err)
			}
			return len(waiting)
		} else if done == len(waiting) {
			done = 0
		}
	}
}

// answerAll returns, with an error, how many of the reads are worth trying together again.
func answerAll(ctx context.Context, r *query.Reader, waiting []*lookup) (int, error) {
	keys := make([][]string, len(waiting))
	for i, l := range waiting {
		keys[i] = l.key
	}
	documents, err := r.GetTogether(ctx, keys)
	if err != nil {
		return len(waiting) / 2, err
	}
	for i, l := range waiting {
		if l.document, l.err = documents[i], nil; l.document == nil {
			l.document, l.err = r.Get(ctx, l.key)
		}
		if l.err != nil && !errors.Is(l.err, query.ErrNotFound) {
			return i, l.err
		}
	}
	return len(waiting), nil
}
