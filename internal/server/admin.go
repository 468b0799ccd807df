package server

import (
	"errors"
	"net/http"
	"strings"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/service"
)

// asOperators makes a mistake that of the operator who asked, rather than of a mapping.
func asOperators(err error) error {
	if is[*document.Mistake](err) {
		return badSettings.with("%v", err)
	}
	return err
}

func (s *Server) modes(c *call) error { return ok(c, s.Modes()) }

func (s *Server) setMode(c *call) error {
	asked, err := decode[struct{ Mode string }](c)
	if err != nil {
		return err
	}
	m, err := mode.Parse(asked.Mode)
	if err != nil {
		return badRequest.with("mode: %v", err)
	}
	return c.changeMode(m)
}

func (s *Server) clearMode(c *call) error { return c.changeMode("") }

func (c *call) changeMode(m mode.Mode) error {
	name := c.request.PathValue("source")
	if strings.EqualFold(name, mode.System) && c.config.Sources[name] == nil {
		name = mode.System
	} else if err := config.CheckSourceName(name); err != nil {
		return badRequest.with("%v", err)
	}
	set, err := c.SetMode(c.request.Context(), name, m)
	if errors.Is(err, service.ErrFleeting) {
		return impossible.with("%v", err)
	} else if err != nil {
		return down.with("the mode holds, but only until this instance ends, since it could be saved nowhere: %v", err)
	}
	return ok(c, set)
}

func (s *Server) stats(c *call) error {
	return ok(c, struct {
		service.Stats
		Subscribers int64 `json:"subscribers"`
		QueuedBytes int64 `json:"queued_bytes"`
	}{s.Stats(), s.subscribers.Load(), s.queued.Load()})
}

func (s *Server) setQuota(c *call) error {
	asked, err := decode[struct{ Quota int }](c)
	if err != nil {
		return err
	} else if err := s.SetQuota(asked.Quota); err != nil {
		return asOperators(err)
	}
	return ok(c, s.Pool.Stats())
}

func (s *Server) reload(c *call) error {
	if err := s.Reload(c.request.Context()); err != nil {
		return asOperators(err)
	}
	return ok(c, struct{}{})
}

func (s *Server) types(c *call) error {
	names, err := s.Types(c.request.Context())
	if err != nil {
		return err
	}
	return ok(c, map[string][]string{"types": append([]string{}, names...)})
}

var healthy = []byte(`{"status":"ok"}` + "\n")

func (s *Server) health(c *call) error { return c.answer(http.StatusOK, jsonType, healthy) }

func (s *Server) ready(c *call) error {
	if s.Ready() != nil {
		return down.with("the database cannot be reached, and no source defers")
	}
	return s.health(c)
}
