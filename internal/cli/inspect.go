package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/store"
)

// inspectCommand is rowdock inspect.
type inspectCommand struct {
	*app
	given *config.Given
	rows  uint
}

func (a *app) inspectCommand() *cobra.Command {
	c := &inspectCommand{app: a}
	command := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Show how files would be read, and the tables that a load would create",
		Long: "Show how files would be read, and the tables that a load would create.\n" +
			"It takes the options of load, and uses --db only for its kind of SQL.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), args) },
	}
	c.given = addSettings(command, config.OneRun)
	command.Flags().UintVar(&c.rows, "rows", 5, "show the first `N` records")
	return command
}

func (c *inspectCommand) run(ctx context.Context, args []string) error {
	settings := c.given.Over(config.Default())
	if err := settings.Complete(); err != nil {
		return err
	}
	database, err := c.store("", false)
	if err != nil {
		return err
	}
	inputs, err := c.inputs(ctx, args, settings.Reading)
	if err != nil {
		return err
	}
	defer closeAll(inputs)
	for n, input := range inputs {
		if n > 0 {
			c.print("")
		}
		if err := c.inspect(ctx, input, settings, database.Dialect()); err != nil {
			return about(input.Path, err)
		}
		input.Close()
	}
	return nil
}

func (c *inspectCommand) inspect(ctx context.Context, input *file.Input, s config.Load, d store.Dialect) error {
	s.Table = tableOf(input, s)
	p, err := input.Preview(ctx, s, d, file.NoTables, int(c.rows))
	if p.Format == "" {
		return err
	}
	c.print("%s: %s; %s", input.Path, p.Format, counted(p.Records, "record"))
	if p.Unreadable > 0 {
		c.print("%s cannot be read, the first at %s", counted(p.Unreadable, "record"), p.FirstUnreadable)
	}
	for _, note := range p.Notes {
		c.print("%s", note)
	}
	if err == nil && p.Definition != "" {
		c.print("\n%s\n%s;", firstRows(p), p.Definition)
	}
	return err
}

// firstRows lays out the columns, their types and the values that would be stored.
func firstRows(p file.Preview) string {
	var out strings.Builder
	w := inColumns(&out)
	line := func(start any, cell func(at int, c file.PreviewColumn) string) {
		fmt.Fprint(w, start)
		for at, c := range p.Columns {
			fmt.Fprint(w, "\t", cell(at, c))
		}
		fmt.Fprintln(w)
	}
	line("line", func(_ int, c file.PreviewColumn) string { return c.Name })
	line("", func(_ int, c file.PreviewColumn) string { return c.Type })
	var reasons []string
	for _, row := range p.Rows {
		if row.Reason != "" {
			reasons = append(reasons, fmt.Sprintf("line %d: %s\n", row.Line, row.Reason))
			continue
		}
		line(row.Line, func(at int, c file.PreviewColumn) string {
			v := row.Values[at]
			switch {
			case v == nil:
				return "NULL"
			case c.IsText:
				return record.Quote([]byte(*v))
			}
			text := strings.Join(strings.Fields(*v), " ")
			if short := fmt.Sprintf("%.60s", text); short != text {
				return short + "…"
			}
			return text
		})
	}
	_ = w.Flush() // into memory
	return out.String() + strings.Join(reasons, "")
}
