package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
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
	reader, err := input.Records(ctx, s.Reading)
	if err != nil {
		return err
	}
	file.NoteFormat(&s, reader)
	counter := &recordCounter{Reader: reader}
	found, err := s.Survey(ctx, counter, &store.Table{}, d)
	if err != nil {
		return err
	}
	c.print("%s: %s; %s", input.Path, describeFormat(reader), counted(counter.records, "record"))
	if counter.unreadable > 0 {
		c.print("%s cannot be read, the first at %s", counted(counter.unreadable, "record"), counter.first)
	}
	for _, note := range append(reader.Notes(), found.Notes...) {
		c.print("%s", note)
	}
	if len(found.Columns) == 0 {
		return nil
	}

	table, err := s.NewTable(store.ParseName(cmp.Or(s.Table, tableFor(input))), found.Columns, d)
	if err != nil {
		return err
	}
	plan, err := s.Bind(ctx, nil, table, reader.Header(), d) // without children, it asks the database nothing
	if err != nil {
		return err
	}
	if reader, err = input.Records(ctx, s.Reading); err != nil {
		return err
	}
	b := document.Batch{Origin: document.Origin{Source: input.Path, Number: func(i int) int64 { return int64(i) + 1 }}}
	if err := reader.Read(&b.In, record.Limit{Records: int(c.rows), Bytes: 1 << 20}); err != nil && err != io.EOF {
		return err
	}
	plan.Convert(&b)
	c.print("\n%s\n%s;", firstRows(&b, min(int(c.rows), len(b.Outcomes)), d), d.CreateTable(table))
	return nil
}

type recordCounter struct {
	record.Reader
	records, unreadable int64
	first               string
}

func (r *recordCounter) Read(b *record.Batch, limit record.Limit) error {
	err := r.Reader.Read(b, limit)
	for _, one := range b.Records {
		if r.records++; one.Fault != nil {
			r.unreadable, r.first = r.unreadable+1, cmp.Or(r.first, fmt.Sprintf("line %d: %s", one.Line, one.Fault.Message))
		}
	}
	return err
}

func describeFormat(r *format.Reader) string {
	words, d := []string{string(r.Format)}, r.Replay.CSV
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(d.Delimiter != 0, "delimiter %q", string(d.Delimiter))
	add(d.Quote != 0 && !d.NoQuote, "quote %c", d.Quote)
	add(d.Escape != 0, "escape %c", d.Escape)
	add(d.Newline == '\r', "lines end in CR")
	add(d.Trim, "padded")
	return strings.Join(words, ", ")
}

// firstRows lays out the columns, their types and the values that would be stored.
func firstRows(b *document.Batch, count int, d store.Dialect) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	line := func(start any, cell func(at int, c *store.Column) string) {
		fmt.Fprint(w, start)
		for at, c := range b.Rows.Columns {
			fmt.Fprint(w, "\t", cell(at, c))
		}
		fmt.Fprintln(w)
	}
	line("line", func(_ int, c *store.Column) string { return c.Name })
	line("", func(_ int, c *store.Column) string { return d.TypeName(c.Type) })
	var reasons []string
	for i, outcome := range b.Outcomes[:count] {
		if outcome.Reason != nil {
			reasons = append(reasons, fmt.Sprintf("line %d: %s\n", b.In.Records[i].Line, cmp.Or(outcome.Reason.Message, outcome.Reason.Cause)))
			continue
		}
		line(b.In.Records[i].Line, func(at int, c *store.Column) string {
			v := b.Rows.Row(int32(i))[at]
			switch {
			case !v.Present():
				return "NULL"
			case c.Type.Kind == value.Text:
				return record.Quote(v.Bytes())
			}
			text := strings.Join(strings.Fields(string(c.Type.AppendText(nil, v))), " ")
			if short := fmt.Sprintf("%.60s", text); short != text {
				return short + "…"
			}
			return text
		})
	}
	_ = w.Flush() // into memory
	return out.String() + strings.Join(reasons, "")
}
