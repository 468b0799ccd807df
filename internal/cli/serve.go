package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/server"
	"github.com/rowdock/rowdock/internal/service"
	"github.com/rowdock/rowdock/internal/state"
)

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "serve", Short: "Take documents over HTTP, and answer queries and subscriptions", Args: cobra.NoArgs,
		Example: "  rowdock serve --db postgres://localhost/shop\n  rowdock serve --config rowdock.yaml --state /var/lib/rowdock",
	}
	i := a.instance(command, config.ServerOptions)
	command.RunE = func(command *cobra.Command, _ []string) error { return i.serve(command.Context()) }
	return command
}

func (i *instance) serve(ctx context.Context) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	f, err := i.readToServe()
	if err != nil {
		return err
	}
	database, err := i.store(f.Database, true)
	if err != nil {
		return err
	}
	pool := handler.NewPool(database)
	defer pool.Close()
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()

	tuneCollector(f)
	log := i.logger()
	s, err := service.Start(service.Options{Pool: pool, LedgerSchema: i.ledgerSchema, Log: log, Read: i.readToServe}, f)
	if err != nil {
		return err
	}
	defer s.Close()
	token, err := i.adminToken(s.Folder)
	if err != nil {
		return err
	}
	api, err := server.New(s, token)
	if err != nil {
		return err
	}
	url := api.Scheme() + "://" + listener.Addr().String()
	if err := s.Folder.SetURL(url); err != nil { // as on a full disk, where the server is still of use
		log.Warn("rowdock mode will need --server", "error", err)
	}
	if address, _ := listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() && api.Scheme() == "http" {
		log.Warn("tokens and documents cross the network in the clear; give tls_cert and tls_key, unless a proxy adds TLS")
	}
	go func() {
		for range hangups {
			_ = api.Reload(ctx) // it logs its refusal
		}
	}()
	log.Info("listening", "url", url, "database", pool.String(), "state", s.Folder)
	if i.listening != nil {
		i.listening(url, token)
	}
	defer context.AfterFunc(ctx, func() { log.Info("stopping once the work in flight is done") })()
	return api.Serve(ctx, listener)
}

// ballast counts as live but is never touched, so it takes no memory. Go has no setting for a least heap size.
var ballast []byte

// tuneCollector has garbage collected seldom while the heap is small, and sooner
// as bodies fill their queue, so that an overload does not take twice that memory.
func tuneCollector(f *config.File) {
	if os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 32<<20)
		debug.SetMemoryLimit(int64(max(f.MaxQueued, f.MaxBody)+len(ballast)) + 192<<20)
	}
}

// logger writes lines for people on a terminal, and JSON elsewhere.
func (a *app) logger() *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == "error" {
			attr.Value = slog.StringValue(hidePasswords(attr.Value.String()))
		}
		return attr
	}}
	if a.onTerminal() {
		return slog.New(slog.NewTextHandler(a.messages, options))
	}
	return slog.New(slog.NewJSONHandler(a.messages, options))
}

// readToServe is read, and refuses a source that would be the admin.
func (i *instance) readToServe() (*config.File, error) {
	f, err := i.read()
	if err != nil {
		return nil, err
	}
	token, err := keptToken(service.FolderOf(f))
	for _, source := range f.Sources {
		if token != "" && source.Token == token {
			return nil, document.Mistaken("", "the source %s has the admin token; give it its own", source.Name)
		}
	}
	return f, err
}

func (i *instance) adminToken(folder state.Folder) (string, error) {
	token, err := keptToken(folder)
	if token != "" || err != nil {
		return token, err
	}
	if token, err = folder.NewToken(); err == nil {
		i.print("The admin token is %s\nIt is kept in %s, and is not shown again.", token, folder)
	}
	return token, err
}
