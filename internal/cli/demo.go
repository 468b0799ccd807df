package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/demo"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/state"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "demo", Short: "Try the console on a throwaway SQLite database, with example traffic", Args: cobra.NoArgs,
	}
	i := &instance{app: a, given: addOptions(command, config.ServerOptionsNamed("listen"))}
	command.RunE = func(command *cobra.Command, _ []string) error { return i.demo(command.Context()) }
	return command
}

func (i *instance) demo(ctx context.Context) error {
	if i.db != "" {
		return document.Mistaken("", "the demo makes a database of its own; leave out --db")
	}
	dir, err := os.MkdirTemp("", "rowdock-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Neither a configuration nor a database that happens to be at hand may be touched.
	i.db, i.ledgerSchema, i.path = "sqlite:"+filepath.Join(dir, "demo.db"), "", os.DevNull
	*i.given = append(*i.given, func(s *config.Server) { s.State = dir })
	if _, err := state.Folder(dir).NewToken(); err != nil {
		return err
	}
	pool, err := i.connect(ctx, "", true)
	if err != nil {
		return err
	}
	err = demo.CreateTables(ctx, pool)
	if pool.Close(); err != nil {
		return err
	}
	i.listening = func(url, token string) {
		i.print("Open %s and sign in with the token %s\nCtrl-C ends the demo and removes its database.", url, token)
		go demo.Traffic{URL: url, Token: token}.Run(ctx)
	}
	return i.serve(ctx)
}
