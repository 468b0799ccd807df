// Package cli is the command line: a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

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
	started       bool // the command line was understood
	status        Status
}

// Run runs a command line.
func Run(args []string, out, messages io.Writer) Status {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{out: out, messages: messages}
	root := &cobra.Command{
		Use:   "rowdock",
		Short: "Load files into SQL databases, exactly once",
		Long: "Rowdock loads files into SQL databases. Every record takes effect exactly once, as rows or as a\n" +
			"reject that says why. After any crash, run the same command again.",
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

// say writes a line for people.
func (a *app) say(format string, args ...any) { writeLine(a.messages, format, args...) }

// print writes a line of a command's result.
func (a *app) print(format string, args ...any) { writeLine(a.out, format, args...) }

var passwords = regexp.MustCompile(`(?i)(\w://[^\s:/@]*:)\S*(@)|(\bpassword=)[^\s&]+`)

func hidePasswords(text string) string { return passwords.ReplaceAllString(text, "$1$3***$2") }

// writeLine hides the password of a URL that was given in the wrong place, and
// keeps users' text from steering the terminal.
func writeLine(w io.Writer, format string, args ...any) {
	line := strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, fmt.Sprintf(format, args...))
	_, _ = fmt.Fprintln(w, hidePasswords(line)) // there is nowhere to report a failure
}
