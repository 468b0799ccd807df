package config

import (
	"time"

	"github.com/rowdock/rowdock/internal/mode"
)

// Server is all that decides how rowdock serve runs, apart from what it serves.
type Server struct {
	Listen, TLSCert, TLSKey string
	State                   string
	DefaultMode             mode.Mode
	MaxHandlers             int

	MaxBody, MaxQueued, MaxDeferred int
	MaxUploads                      int
	KeepKeys                        time.Duration
	ClientTimeout, QueryTimeout     time.Duration
}

// DefaultState is the state folder unless one is named.
const DefaultState = "rowdock-state"

// ServerOptions are the settings of the server, as flags and at the top of a configuration.
var ServerOptions = []Option[Server]{
	{Name: "listen", Arg: "HOST:PORT", Default: "127.0.0.1:8470", Help: "where to listen",
		Set: text(func(s *Server) *string { return &s.Listen })},
	{Name: "state", Arg: "DIR", Help: "the durable folder for the admin token, modes and deferred documents (default: " + DefaultState + ")",
		Set: text(func(s *Server) *string { return &s.State })},
	{Name: "max-handlers", Arg: "N", Default: "8", Help: "the most database connections",
		Set: positive(func(s *Server) *int { return &s.MaxHandlers })},
	{Name: "default-mode", Arg: "MODE", Default: string(mode.Open), Help: "the mode of a source for which none has been set",
		Set: parsed(mode.Parse, func(s *Server) *mode.Mode { return &s.DefaultMode })},
	{Name: "tls-cert", Arg: "FILE", Help: "serve HTTPS with this PEM certificate chain",
		Set: text(func(s *Server) *string { return &s.TLSCert })},
	{Name: "tls-key", Arg: "FILE", Help: "the certificate's private key",
		Set: text(func(s *Server) *string { return &s.TLSKey })},
	{Name: "max-body", Arg: "SIZE", Default: "128MiB", Help: "the largest request body, after decompression",
		Set: size(512<<20, func(s *Server) *int { return &s.MaxBody })},
	{Name: "max-queued", Arg: "SIZE", Default: "256MiB", Help: "the most memory for the bodies of requests under way",
		Set: size(1<<40, func(s *Server) *int { return &s.MaxQueued })},
	{Name: "max-deferred", Arg: "SIZE", Default: "10GiB", Help: "the most that the deferred queue holds",
		Set: size(1<<50, func(s *Server) *int { return &s.MaxDeferred })},
	{Name: "max-uploads", Arg: "SIZE", Default: "2GiB", Help: "the most that uploaded files take together, in $TMPDIR",
		Set: size(1<<50, func(s *Server) *int { return &s.MaxUploads })},
	{Name: "keep-keys", Arg: "TIME", Default: "7d", Help: "how long idempotency keys and message ids are kept",
		Set: parsed(ParseDuration, func(s *Server) *time.Duration { return &s.KeepKeys })},
	{Name: "client-timeout", Arg: "TIME", Default: "30s", Help: "the longest wait for a client to send or take the next part of a request or answer",
		Set: parsed(ParseDuration, func(s *Server) *time.Duration { return &s.ClientTimeout })},
	{Name: "query-timeout", Arg: "TIME", Default: "30s", Help: "the longest wait for the database; a large body gets longer",
		Set: parsed(ParseDuration, func(s *Server) *time.Duration { return &s.QueryTimeout })},
}

// UploadSettings can be given for an uploaded file. None of them reads the server's files, runs SQL or empties a table.
var UploadSettings = settingsNamed(
	"op", "op-field", "key", "extra", "map", "constant", "version-column", "on-error", "max-rejects", "run-key", "atomic",
	"format", "encoding", "records", "sheet", "skip", "no-header", "columns", "delimiter", "quote", "escape", "trim",
	"null", "date-format", "decimal", "type", "timezone",
)
