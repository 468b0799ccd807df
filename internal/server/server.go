// Package server is the HTTP API of a service.
package server

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/rowdock/rowdock/internal/server/express"
	"github.com/rowdock/rowdock/internal/service"
)

// Server answers requests.
type Server struct {
	*service.Service
	admin       [sha256.Size]byte
	mux         *http.ServeMux
	metrics     *metrics
	certificate atomic.Pointer[tls.Certificate]

	queued      atomic.Int64 // bytes of the bodies under way
	unverified  atomic.Int64 // those among them that came without a token
	subscribers atomic.Int64
	closing     context.Context
}

// Limits that need no setting.
const (
	maxConnections = 10_000
	maxHeaderBytes = 64 << 10
	idleTimeout    = 2 * time.Minute
)

// New makes a server that knows the admin by a token.
func New(s *service.Service, adminToken string) (*Server, error) {
	server := &Server{Service: s, admin: sha256.Sum256([]byte(adminToken)), mux: http.NewServeMux()}
	server.metrics = newMetrics(server)
	for _, r := range server.routes() {
		server.mux.Handle(r.method+" "+r.path, server.handler(r))
	}
	server.mux.Handle("/", server.handler(route{access: anyone, serve: server.noRoute}))
	return server, server.readCertificate()
}

func (s *Server) readCertificate() error {
	certificate, err := s.Config().Certificate()
	if err == nil {
		s.certificate.Store(certificate)
	}
	return err
}

// Reload takes the configuration anew, and with it the certificate.
func (s *Server) Reload(ctx context.Context) error {
	if err := s.Service.Reload(ctx); err != nil {
		return err
	}
	return s.readCertificate()
}

// Scheme returns http or https.
func (s *Server) Scheme() string {
	if s.certificate.Load() != nil {
		return "https"
	}
	return "http"
}

// Serve answers requests until ctx ends, and then finishes those under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	s.closing = ctx
	server := &http.Server{
		Handler: s.mux, ReadHeaderTimeout: s.Config().ClientTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	if listener = netutil.LimitListener(listener, maxConnections); s.Scheme() == "https" {
		listener = tls.NewListener(listener, &tls.Config{
			NextProtos:     []string{"h2", "http/1.1"},
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil },
		})
	}
	front := express.Listen(listener, server, "/v1/documents/")
	defer front.Wait()
	ended := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { ended <- server.Shutdown(context.WithoutCancel(ctx)) })
	defer stop()

	if err := server.Serve(front); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-ended
}
