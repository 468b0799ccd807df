package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/rejects"
)

// rejectsCommand is rowdock rejects, with the flags that select them.
type rejectsCommand struct {
	*app
	table  string
	filter ledger.RejectFilter
}

func (a *app) rejectsCommand() *cobra.Command {
	c := &rejectsCommand{app: a}
	command := commandGroup("rejects", "See and repair the records that could not be written")
	flags := command.PersistentFlags()
	flags.StringVar(&c.table, "table", "", "only the rejects of the table of this `NAME`")
	flags.Int64Var(&c.filter.Load, "load", 0, "only those of load `N`, as rowdock loads lists it")
	flags.StringVar(&c.filter.Code, "code", "", "only those with this `CODE`, such as duplicate_key")
	flags.Int64SliceVar(&c.filter.IDs, "id", nil, "only those with these `IDS`")
	command.AddCommand(c.list(), c.export(), c.retry(), c.drop())
	return command
}

func (c *rejectsCommand) command(use, short string, do func(context.Context, books, rejects.Selection) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		collectForLoads()
		return c.withBooks(command.Context(), c.table, func(b books) error {
			c.filter.Target = b.target
			return do(command.Context(), b, rejects.Selection{DB: b.Pool, Ledger: b.Ledger, Filter: c.filter, Outage: c.outwait()})
		})
	}}
}
