package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

func (a *app) checkCommand() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "check", Short: "Test a configuration against the database, without writing", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.check(command.Context(), path) },
	}
	command.Flags().StringVar(&path, "config", defaultConfig, "the configuration `FILE`")
	return command
}

func (a *app) check(ctx context.Context, path string) error {
	f, err := config.ReadFile(path)
	if err != nil {
		return err
	}
	pool, err := a.connect(ctx, f.Database, false)
	if err != nil {
		return err
	}
	defer pool.Close()

	var faults []error
	for _, name := range f.Names() {
		d := f.Documents[name]
		faults = append(faults, d.Locate(store.Transact(ctx, pool, func(tx store.Tx) error {
			table, err := tx.Describe(ctx, store.ParseName(d.Table))
			switch {
			case err != nil:
				return err
			case table == nil && d.Create == config.CreateMissing && d.Children == nil:
				a.say("%s: %s will be created by its first load", name, d.Table)
				return nil
			case table == nil:
				return document.NoTable(d.Table)
			}
			plan, err := d.Bind(ctx, tx, table, nil, pool.Dialect())
			if err == nil {
				a.say("%s: %s into %s", name, d.Operation(), store.Join(plan.Tree(), ", ", func(p *document.Plan) string { return p.Table.Name.Table }))
			}
			return err
		})))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	a.say("%s fits %s.", path, pool)
	return nil
}
