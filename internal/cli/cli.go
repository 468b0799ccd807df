// Package cli is the command line: a file for each command.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
)

// Status is an exit status.
type Status int

// The exit statuses.
const (
	Finished    Status = 0
	Unfinished  Status = 1
	Misuse      Status = 2
	OpenRejects Status = 3
)

// app is one run of the program.
type app struct {
	out, messages io.Writer
	db            string
	ledgerSchema  string
	retryFor      time.Duration // a look at the ledger
	started       bool          // the command line was understood
	status        Status
}

// Run runs a command line.
func Run(args []string, out, messages io.Writer) Status {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{out: out, messages: messages, retryFor: config.Default().RetryFor}
	root := &cobra.Command{
		Use:   "rowdock",
		Short: "Load files, HTTP documents and broker messages into SQL databases, exactly once",
		Long: "Rowdock loads files, HTTP documents and broker messages into SQL databases. Every record takes effect\n" +
			"exactly once, as rows or as a reject that says why. After any crash, run the same command again.",
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.PersistentFlags().StringVar(&a.db, "db", "", "the database's `URL`: "+schemes+" (default: $ROWDOCK_DB, then "+defaultDatabase+")")
	root.PersistentFlags().StringVar(&a.ledgerSchema, "ledger-schema", os.Getenv("ROWDOCK_LEDGER_SCHEMA"), "the `SCHEMA` of Rowdock's own tables (default: $ROWDOCK_LEDGER_SCHEMA, then the current one)")
	root.AddCommand(a.loadCommand(), a.inspectCommand(), a.loadsCommand(), a.rejectsCommand(), a.serveCommand(), a.modeCommand(), a.deferredCommand(), a.checkCommand(), a.initCommand())
	root.AddCommand(a.positionCommand(), a.demoCommand(), a.versionCommand())
	root.Version = version()
	root.SetVersionTemplate("rowdock {{.Version}}\n")
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(messages)

	command, err := root.ExecuteContextC(ctx)
	_, mistaken := errors.AsType[*document.Mistake](err)
	switch {
	case err == nil:
		return a.status
	case !a.started:
		a.say("%v\nSee: %s --help", err, command.CommandPath())
		return Misuse
	case ctx.Err() != nil:
		a.say("Stopped. Run the same command again to go on.")
		return Unfinished
	case mistaken:
		a.say("%v", err)
		return Misuse
	}
	a.say("%v", err)
	return Unfinished
}

// commandGroup makes a command that only holds others.
func commandGroup(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
}
