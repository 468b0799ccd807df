package server

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/rowdock/rowdock/internal/query"
)

func (c *call) read(answer []byte, err error) error {
	if err != nil {
		return err
	}
	return c.answer(http.StatusOK, jsonType, append(answer, '\n'))
}

func (s *Server) get(c *call) error {
	// The path is split before it is decoded, so that a value may hold a slash.
	key := strings.Split(c.request.URL.EscapedPath(), "/")[len([]string{"", "v1", "documents", "type"}):]
	for i := range key {
		key[i], _ = url.PathUnescape(key[i]) // net/http has refused what cannot be
	}
	return c.read(s.Get(c.request.Context(), c.request.PathValue("type"), key))
}

func (s *Server) list(c *call) error {
	params, err := c.params()
	if err != nil {
		return err
	}
	return c.read(s.Documents(c.request.Context(), c.request.PathValue("type"), func(ctx context.Context, r *query.Reader) ([]byte, error) {
		return r.List(ctx, params)
	}))
}

func (s *Server) query(c *call) error {
	name := c.request.PathValue("type")
	params, err := c.params()
	if err != nil {
		return err
	} else if c.config.Queries[name] == nil {
		return notFound.with("there is no query %q", name)
	}
	return c.read(s.Query(c.request.Context(), c.config.Queries[name], params))
}
