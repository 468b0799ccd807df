package server

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/rejects"
	"github.com/rowdock/rowdock/internal/store"
)

// selection picks open rejects. Its empty parts pick all.
type selection struct {
	Table, Code, Cause string
	Load               int64
	IDs                []int64
}

func (s selection) filter() ledger.RejectFilter {
	f := ledger.RejectFilter{Filter: ledger.Filter{Target: s.Table, Load: s.Load}, Code: s.Code, Cause: s.Cause, IDs: s.IDs}
	if f.IDs != nil && len(f.IDs) == 0 { // an empty list picks none
		f.IDs = []int64{0}
	}
	return f
}

// page is a selection in a query's parameters, and the part of it that is wanted.
type page struct {
	selection
	after, limit int64
}

const defaultLimit, maxLimit = 100, 1000

func (c *call) page() (p page, err error) {
	params, err := c.params()
	p.limit = defaultLimit
	texts := map[string]*string{"table": &p.Table, "code": &p.Code, "cause": &p.Cause}
	numbers := map[string]*int64{"load": &p.Load, "cursor": &p.after, "limit": &p.limit}
	for name := range params {
		switch text := params.Get(name); {
		case texts[name] != nil:
			*texts[name] = text
		case numbers[name] == nil:
			return p, badRequest.with("there is no parameter %q; there are %v", name, slices.Concat(slices.Sorted(maps.Keys(texts)), slices.Sorted(maps.Keys(numbers))))
		default:
			if *numbers[name], err = strconv.ParseInt(text, 10, 64); err != nil {
				return p, badRequest.with("%s: give a whole number", name)
			}
		}
	}
	if p.limit < 1 || p.limit > maxLimit {
		return p, badRequest.with("limit: give a number from 1 to %d", maxLimit)
	}
	return p, err
}

// fromBooks answers with what read finds in the ledger.
func fromBooks[T any](c *call, read func(context.Context, *ledger.Ledger, store.Tx, page) (T, error)) error {
	p, err := c.page()
	if err != nil {
		return err
	}
	var found T
	err = c.Books(c.request.Context(), func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		found, err = read(ctx, l, tx, p)
		return err
	})
	if err != nil {
		return err
	}
	return ok(c, found)
}

type rejectsPage struct {
	Rejects []ledger.ShownReject `json:"rejects"`
	Next    *int64               `json:"next"`
}

func (s *Server) rejects(c *call) error {
	return fromBooks(c, func(ctx context.Context, l *ledger.Ledger, tx store.Tx, p page) (rejectsPage, error) {
		filter, answer := p.filter(), rejectsPage{Rejects: []ledger.ShownReject{}}
		filter.Page = int(p.limit)
		found, err := l.Rejects(ctx, tx, filter, p.after)
		if len(found) == 0 {
			return answer, err
		}
		for _, r := range found {
			answer.Rejects = append(answer.Rejects, r.Shown())
		}
		filter.Page = 1
		more, err := l.Rejects(ctx, tx, filter, found[len(found)-1].ID)
		if len(more) > 0 {
			answer.Next = &found[len(found)-1].ID
		}
		return answer, err
	})
}

func (s *Server) rejectGroups(c *call) error {
	return fromBooks(c, func(ctx context.Context, l *ledger.Ledger, tx store.Tx, p page) (map[string][]ledger.Group, error) {
		groups, err := l.Groups(ctx, tx, p.filter())
		return map[string][]ledger.Group{"groups": append([]ledger.Group{}, groups...)}, err
	})
}

func (s *Server) loads(c *call) error {
	return fromBooks(c, func(ctx context.Context, l *ledger.Ledger, tx store.Tx, p page) (map[string][]ledger.Listed, error) {
		loads, err := l.List(ctx, tx, p.filter().Filter, p.limit)
		return map[string][]ledger.Listed{"loads": loads}, err
	})
}

// retry applies rejects again, by today's document types.
func (s *Server) retry(c *call) error {
	ctx := c.request.Context()
	asked, err := decode[struct {
		selection
		Overwrite bool
		Raw       *string
	}](c)
	if err != nil {
		return err
	}
	books, err := s.Ledger(ctx)
	if err != nil {
		return err
	}
	retry := rejects.Retry{
		Selection: rejects.Selection{DB: s.Pool, Ledger: books, Filter: asked.filter()},
		Dialect:   s.Pool.Dialect(), Overwrite: asked.Overwrite, Today: c.config.SettingsOf,
		Given: config.Given{func(l *config.Load) { l.RetryFor = 2 * time.Second }},
	}
	if asked.Raw != nil {
		if len(asked.IDs) != 1 {
			return badRequest.with("raw is the new text of one reject; give that one in ids")
		}
		retry.Edits = rejects.EditText(asked.IDs[0], []byte(*asked.Raw))
	}
	if err := retry.Run(ctx); err != nil {
		return asOperators(err)
	}
	return ok(c, retry.Tally)
}

func (s *Server) drop(c *call) error {
	asked, err := decode[selection](c)
	if err != nil {
		return err
	} else if asked.Table == "" && asked.Load == 0 && asked.IDs == nil {
		return badRequest.with("name the rejects to drop by their table, load or ids")
	}
	var dropped int64
	err = s.Amend(c.request.Context(), func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		dropped, err = l.Drop(ctx, tx, asked.filter())
		return err
	})
	if err != nil {
		return err
	}
	return ok(c, map[string]int64{"dropped": dropped})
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
