package server

import (
	"context"
	"net/http"
	"strconv"

	"github.com/rowdock/rowdock/internal/console"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/rejects"
	"github.com/rowdock/rowdock/internal/store"
)

// console serves the web page. It holds no data, so it needs no token.
func (s *Server) console(c *call) error {
	content, found := console.File(c.request.PathValue("file"), c.Header())
	if !found {
		return notFound.with("the console has no such file")
	}
	return c.answer(http.StatusOK, c.Header()["Content-Type"], content)
}

func (s *Server) reject(c *call) error {
	id, err := strconv.ParseInt(c.request.PathValue("id"), 10, 64)
	if err != nil {
		return notFound.with("a reject's id is a whole number")
	}
	return fromBooks(c, func(ctx context.Context, l *ledger.Ledger, tx store.Tx, _ page) (marked rejects.Marked, err error) {
		found, err := l.Rejects(ctx, tx, ledger.RejectFilter{IDs: []int64{id}}, 0)
		if err != nil {
			return marked, err
		} else if len(found) == 0 {
			return marked, notFound.with("there is no open reject %d; it may have been retried or dropped", id)
		}
		load, err := l.Cursor(ledger.Load{ID: found[0].Load}).Current(ctx, tx)
		if err != nil {
			return marked, err
		}
		return rejects.Mark(load, found[0])
	})
}

func (s *Server) unfinishedLoads(c *call) error {
	return fromBooks(c, func(ctx context.Context, l *ledger.Ledger, tx store.Tx, p page) (map[string][]ledger.Listed, error) {
		loads, err := l.ListUnfinished(ctx, tx, p.filter().Filter, p.limit)
		return map[string][]ledger.Listed{"loads": loads}, err
	})
}
