package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/service"
)

func (a *app) checkCommand() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "check", Short: "Test a configuration against the database and brokers, without writing", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.check(command.Context(), path) },
	}
	command.Flags().StringVar(&path, "config", defaultConfig, "the configuration `FILE`")
	return command
}

func (a *app) check(ctx context.Context, path string) error {
	f, pool, err := a.connectAs(ctx, path)
	if err != nil {
		return err
	}
	defer pool.Close()

	if err := errors.Join(service.Check(ctx, pool, f, a.say), service.CheckBrokers(ctx, f, a.say)); err != nil {
		return err
	}
	a.say("%s fits %s.", path, pool)
	return nil
}
