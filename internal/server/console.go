package server

import (
	"net/http"

	"github.com/rowdock/rowdock/internal/console"
)

// console serves the web page. It holds no data, so it needs no token.
func (s *Server) console(c *call) error {
	content, found := console.File(c.request.PathValue("file"), c.Header())
	if !found {
		return notFound.with("the console has no such file")
	}
	return c.answer(http.StatusOK, c.Header()["Content-Type"], content)
}
