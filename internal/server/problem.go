package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/feed"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode/deferred"
	"github.com/rowdock/rowdock/internal/query"
	"github.com/rowdock/rowdock/internal/service"
	"github.com/rowdock/rowdock/internal/store"
)

// problem is an error as RFC 9457 spells it.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Actor  actor  `json:"actor"`
	*message.Result
}

// actor is who must act.
type actor string

const (
	sender   actor = "sender"
	operator actor = "operator"
	mapper   actor = "mapping_author"
)

func kind(status int, title string, who actor) problem {
	return problem{Type: "urn:rowdock:problem:" + title, Title: title, Status: status, Actor: who}
}

var (
	badRequest   = kind(http.StatusBadRequest, "BadRequest", sender)
	unauthorised = kind(http.StatusUnauthorized, "NotAuthenticated", sender)
	forbidden    = kind(http.StatusForbidden, "Forbidden", sender)
	notFound     = kind(http.StatusNotFound, "NotFound", sender)
	wrongMethod  = kind(http.StatusMethodNotAllowed, "MethodNotAllowed", sender)
	tooSlow      = kind(http.StatusRequestTimeout, "RequestTimeout", sender)
	impossible   = kind(http.StatusConflict, "NotPossible", operator)
	gone         = kind(http.StatusGone, "ChangesGone", sender)
	tooLarge     = kind(http.StatusRequestEntityTooLarge, "BodyTooLarge", sender)
	unsupported  = kind(http.StatusUnsupportedMediaType, "UnsupportedMediaType", sender)
	rejected     = kind(http.StatusUnprocessableEntity, "Rejected", sender)
	keyReused    = kind(http.StatusUnprocessableEntity, "IdempotencyKeyReused", sender)
	badSettings  = kind(http.StatusUnprocessableEntity, "SettingsRefused", operator)
	closed       = kind(http.StatusInternalServerError, "ProcessingClosed", operator)
	wrongMapping = kind(http.StatusInternalServerError, "MappingDoesNotFit", mapper)
	refused      = kind(http.StatusInternalServerError, "DatabaseRefused", operator)
	down         = kind(http.StatusServiceUnavailable, "DatabaseUnavailable", operator)
	unsure       = kind(http.StatusServiceUnavailable, "OutcomeUnknown", sender)
	overloaded   = kind(http.StatusServiceUnavailable, "Overloaded", sender)
	notSaved     = kind(http.StatusServiceUnavailable, "NotDeferred", operator)
)

func (p problem) with(format string, args ...any) *problem {
	p.Detail = fmt.Sprintf(format, args...)
	return &p
}

func (p *problem) Error() string { return p.Detail }

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// explain says what an error means to the caller. What is the operator's affair only the admin is told.
func (c *call) explain(err error) *problem {
	private := func(p problem, public string) *problem {
		if c.isAdmin {
			return p.with("%s: %v", public, err)
		}
		return p.with("%s; the server's log has the cause", public)
	}
	if p, made := errors.AsType[*problem](err); made {
		return p
	}
	switch {
	case is[query.Mistake](err), errors.Is(err, service.ErrTooManySources):
		return badRequest.with("%v", err)
	case errors.Is(err, query.ErrNotFound), errors.Is(err, service.ErrNoFeed), errors.Is(err, feed.ErrEnded):
		return notFound.with("%v", err)
	case errors.Is(err, service.ErrNoType):
		if !c.isAdmin { // the hint would name a type that the source may not know of
			err = service.ErrNoType
		}
		return notFound.with("%v", err)
	case errors.Is(err, feed.ErrGone):
		return gone.with("%v; read the documents anew, and subscribe without Last-Event-ID", err)
	case errors.Is(err, deferred.ErrConflict):
		return errKeyReused
	case errors.Is(err, service.ErrClosed):
		return closed.with("%v; send the document again once the operator has reopened it", err)
	case errors.Is(err, service.ErrNotSaved), errors.Is(err, service.ErrFleeting):
		return private(notSaved, "nothing was saved, so send the document again later")
	case errors.Is(err, message.ErrUnsure):
		return private(unsure, "the commit was not answered, so the document may have been written; with the same Idempotency-Key it is safe to send again")
	case errors.Is(err, handler.ErrBusy):
		return overloaded.with("%v, and nothing was done; try again", err)
	case store.IsTransient(err), errors.Is(err, context.Canceled):
		return private(down, "the database is not available, and nothing was done; try again")
	case is[*document.Mistake](err):
		return private(wrongMapping, "the document type does not fit the database, and nothing was done")
	}
	return private(refused, "the database refused the work, and nothing was done")
}

func (c *call) fail(err error) {
	p := c.explain(err)
	switch p.Status {
	case http.StatusUnauthorized:
		c.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		c.Header().Set("Retry-After", "1")
	case http.StatusInternalServerError:
		if c.request.Method != http.MethodPost || c.source == nil { // a source logs its own failures, and closed modes are not logged
			c.Log.Error("a request failed", "route", c.request.Pattern, "error", err.Error())
		}
	}
	body, _ := json.Marshal(p) // numbers and strings always can be
	_ = c.answer(p.Status, problemType, append(body, '\n'))
}
