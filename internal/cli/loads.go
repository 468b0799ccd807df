package cli

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// inBooks makes a command that works on the ledger in one transaction.
func (a *app) inBooks(use, short string, table *string, do func(context.Context, books, store.Tx) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		return a.withBooks(ctx, *table, func(b books) error {
			return store.Transact(ctx, b.Pool, func(tx store.Tx) error { return do(ctx, b, tx) })
		})
	}}
}

func (a *app) loadsCommand() *cobra.Command {
	var table, olderThan string
	var asJSON bool
	var limit int64
	command := a.inBooks("loads", "List past and running loads, newest first", &table, func(ctx context.Context, b books, tx store.Tx) error {
		loads, err := b.List(ctx, tx, ledger.Filter{Target: b.target}, limit)
		if err != nil {
			return err
		} else if !asJSON {
			return a.printLoads(loads)
		}
		out := json.NewEncoder(a.out)
		for _, load := range loads {
			if err := out.Encode(load); err != nil {
				return err
			}
		}
		return nil
	})
	command.PersistentFlags().StringVar(&table, "table", "", "only the loads of the table of this `NAME`")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a load")
	command.Flags().Int64Var(&limit, "limit", 1000, "list at most `N`")

	forget := a.inBooks("forget --table NAME", "Clear a table's history, so that its files can be loaded again", &table,
		func(ctx context.Context, b books, tx store.Tx) error {
			if err := b.ClaimTarget(ctx, tx, b.target); err != nil {
				return err
			}
			loads, rejects, err := b.Forget(ctx, tx, b.target, 0)
			if err == nil {
				a.say("Forgot %s of %s, and closed %s. Its rows are untouched.", counted(loads, "load"), b.target, counted(rejects, "reject"))
			}
			return err
		})
	forget.PreRunE = func(*cobra.Command, []string) error { return needTable(table) }

	var age time.Duration
	prune := a.inBooks("prune --older-than TIME", "Remove old loads that have no open rejects from the history", &table,
		func(ctx context.Context, b books, tx store.Tx) error {
			n, err := b.Prune(ctx, tx, ledger.Filter{Target: b.target}, time.Now().Add(-age))
			if err == nil {
				a.say("Removed %s from the history. Their files are no longer recognised: loading one again would write its records again.", counted(n, "load"))
			}
			return err
		})
	prune.Flags().StringVar(&olderThan, "older-than", "", "how long ago a load must have ended: a `TIME` such as 90d")
	prune.PreRunE = func(*cobra.Command, []string) (err error) {
		if age, err = config.ParseDuration(olderThan); err != nil {
			return document.Mistaken("", "--older-than: %v", err)
		}
		return nil
	}
	command.AddCommand(forget, prune)
	return command
}

func needTable(table string) error {
	if table == "" {
		return document.Mistaken("", "name the table with --table")
	}
	return nil
}

func (a *app) printLoads(loads []ledger.Listed) error {
	if len(loads) == 0 {
		a.say("There are no loads.")
		return nil
	}
	w := inColumns(a.out)
	writeLine(w, "LOAD\tTABLE\tFILE\tOP\tRUN KEY\tSTATUS\tREAD\tWRITTEN\tREJECTED\tOPEN\tSKIPPED\tLAST COMMIT")
	for _, l := range loads {
		writeLine(w, "%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", l.Load, l.Table, l.File, l.Op, l.RunKey, l.Status, humanize.Comma(l.Read),
			humanize.Comma(l.Written), humanize.Comma(l.Rejected), humanize.Comma(l.OpenRejects), humanize.Comma(l.Skipped), instant(l.LatestAt))
	}
	return w.Flush()
}
