package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/source/file"
)

// loadCommand is rowdock load.
type loadCommand struct {
	*app
	given          *config.Given
	config, chosen string
	json           bool
	document       *config.Document // if one was chosen
	flags          string           // for the summary
}

func (a *app) loadCommand() *cobra.Command {
	c := &loadCommand{app: a}
	command := &cobra.Command{
		Use:   "load FILE...",
		Short: "Load files, or standard input (-), into a table",
		Example: "  rowdock load orders.csv\n" +
			"  rowdock load orders.jsonl --db postgres://localhost/shop --table sales.orders --op upsert",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), args) },
	}
	c.given = addSettings(command, config.OneRun)
	command.Flags().StringVar(&c.config, "config", "", "the `FILE` with the document types (default with --document: "+defaultConfig+")")
	command.Flags().StringVar(&c.chosen, "document", "", "load by the document type of this `NAME`; flags override its settings")
	command.Flags().BoolVar(&c.json, "json", false, "print one JSON object a file on standard output")
	return command
}

func (c *loadCommand) settings() (settings config.Load, database string, err error) {
	settings = config.Default()
	if c.config != "" || c.chosen != "" {
		f, err := config.ReadFile(cmp.Or(c.config, defaultConfig))
		if err != nil {
			return settings, "", err
		}
		if c.document, err = f.Document(c.chosen); err != nil {
			return settings, "", err
		}
		settings, database = c.document.Load, f.Database
	}
	settings = c.given.Over(settings)
	if settings.OnError == config.OnErrorLeave {
		return settings, "", document.Mistaken("", "--on-error leave is for messages, which a sender can keep; for a file give reject or stop")
	}
	return settings, database, settings.Complete()
}

func (c *loadCommand) run(ctx context.Context, args []string) error {
	collectForLoads()
	settings, database, err := c.settings()
	if err != nil {
		return err
	}
	if settings.Table == "" && slices.Contains(args, file.Stdin) {
		return document.Mistaken("", "standard input has no name to give a table; give one with --table")
	}
	inputs, err := c.inputs(ctx, args, settings.Reading)
	if err != nil {
		return err
	}
	defer closeAll(inputs)
	if (settings.Refreshes() || settings.LoadID != 0) && shareATable(inputs, settings) {
		return document.Mistaken("", "--refresh, --refresh-where and --load-id take one file for a table; "+
			"refresh with the first file and load the others after it")
	}
	pool, err := c.connect(ctx, database, !settings.DryRun)
	if err != nil {
		return err
	}
	defer pool.Close()
	if c.db != "" || database != "" {
		c.flags = " --db " + shellWord(pool.String())
	}
	if c.ledgerSchema != "" {
		c.flags += " --ledger-schema " + shellWord(c.ledgerSchema)
	}

	return c.loadAll(ctx, pool, settings, inputs)
}

func (c *loadCommand) loadAll(ctx context.Context, pool *handler.Pool, settings config.Load, inputs []*file.Input) error {
	var previous file.Previous
	loaders := func(inputs []*file.Input) (all []*file.Loader) {
		for _, input := range inputs {
			loader := &file.Loader{Pool: pool, LedgerSchema: c.ledgerSchema, Settings: settings, Input: input, Previous: &previous}
			loader.Settings.Table, all = tableOf(input, settings), append(all, loader)
		}
		return all
	}
	for done := 0; done < len(inputs); {
		start, next := time.Now(), loaders(inputs[done:min(len(inputs), done+file.MaxBundle)])
		var failure error
		reports := file.Bundle(ctx, next)
		if reports == nil {
			next, reports = loaders(inputs[done:][:1]), make([]file.Report, 1)
			reports[0], failure = c.load(ctx, next[0])
		}
		for i, report := range reports {
			err := c.show(summary{report, next[i], time.Since(start), failure, c.flags})
			if next[i].Input.Close(); err != nil && done > 0 { // something has been written, so this is no mere misuse
				return fmt.Errorf("%v", err) //nolint:errorlint // see above
			} else if err != nil {
				return err
			}
			done++
		}
	}
	return nil
}

func (c *loadCommand) load(ctx context.Context, loader *file.Loader) (file.Report, error) {
	progress := c.showProgress(loader)
	defer progress.stop()
	loader.Say = progress.say
	return loader.Run(ctx)
}

// show reports a load, and returns its error as the user should see it.
func (c *loadCommand) show(s summary) error {
	report, loader, err := s.Report, s.loader, s.err
	if err == nil || report.Read > 0 {
		c.say("%s", s)
	}
	if c.json {
		if err := json.NewEncoder(c.out).Encode(s.object()); err != nil {
			return err
		}
	}
	if err == nil && s.open() > report.Budget {
		c.status = OpenRejects
	}
	if c.document != nil && c.document.Mentions(err) {
		return c.document.Locate(err)
	}
	return about(loader.Input.Path, err)
}
