package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/source/rejects"
	"github.com/rowdock/rowdock/internal/store"
)

func (c *rejectsCommand) export() *cobra.Command {
	var output, as string
	command := c.command("export", "Write open rejects to a file, to edit for retry --from", func(ctx context.Context, _ books, s rejects.Selection) (err error) {
		if ending := strings.TrimPrefix(strings.ToLower(filepath.Ext(output)), "."); as == "" && (ending == "csv" || ending == "jsonl") {
			as = ending
		} else if as != "" && as != string(format.CSV) && as != string(format.JSONLines) {
			return document.Mistaken("", "--format: give csv or jsonl")
		}
		w, n := c.out, int64(0)
		if output != "" {
			// It may hold edits that have not been retried yet.
			f, openErr := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if openErr != nil {
				return document.Mistaken("", "%v; give --output a new name", openErr)
			}
			defer func() {
				if err = errors.Join(err, f.Close()); err != nil || n == 0 { // or it would be in the next export's way
					err = errors.Join(err, os.Remove(output))
				}
			}()
			w = f
		}
		n, err = s.Export(ctx, w, format.Name(as))
		if err == nil && n == 0 {
			c.say("There are no open rejects.")
		} else if err == nil {
			c.say("Exported %s. Edit the file, keep its _reject_id, and run: rowdock rejects retry --from FILE", counted(n, "reject"))
		}
		return err
	})
	command.Flags().StringVarP(&output, "output", "o", "", "the new `FILE` (default: standard output)")
	command.Flags().StringVar(&as, "format", "", "`csv|jsonl` (default: by the file's ending, or as the records came)")
	return command
}

func (c *rejectsCommand) retry() *cobra.Command {
	var from, path string
	var today *config.File
	var overwrite bool
	var given *config.Given
	command := c.command("retry", "Try open rejects again, with their load's settings or others", func(ctx context.Context, b books, s rejects.Selection) (err error) {
		retry := rejects.Retry{Selection: s, Dialect: b.Dialect(), Given: *given, Overwrite: overwrite, Notify: s.Outage.Notify}
		if today != nil {
			retry.Today = today.SettingsOf
		}
		if from != "" {
			if retry.Edits, err = readEdits(ctx, from, given.Over(config.Default()).Reading); err != nil {
				return about(from, err)
			}
		}
		err = retry.Run(ctx)
		if t := retry.Tally; err == nil || t.Read > 0 {
			c.say("Retried %s in %s: %s written, %s rejected again, %s skipped", counted(t.Read, "reject"), b.Pool,
				humanize.Comma(t.Written), humanize.Comma(t.Rejected), humanize.Comma(t.Skipped))
		}
		if err != nil {
			return err
		}
		loads, err := showOpen(ctx, s, c.say)
		if loads > 0 {
			c.status = OpenRejects
		}
		return err
	})
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		if c.retryFor = given.Over(config.Default()).RetryFor; path != "" {
			if today, err = config.ReadFile(path); err == nil {
				c.db = cmp.Or(c.db, today.Database)
			}
		}
		return err
	}
	command.Flags().StringVar(&from, "from", "", "retry the rejects in this edited export `FILE`, as they are there")
	command.Flags().StringVar(&path, "config", "", "retry the server's rejects by the document types in this `FILE`, rather than as they were")
	command.Flags().BoolVar(&overwrite, "overwrite", false, "allow a retried record to replace values that may be newer")
	given = addSettings(command, config.AnyRetry)
	return command
}

func readEdits(ctx context.Context, path string, options format.Options) (*rejects.Edits, error) {
	input, err := file.Open(path)
	if err != nil {
		return nil, document.Mistaken("", "%v", err)
	}
	defer input.Close()
	reader, err := input.Records(ctx, options)
	if err != nil {
		return nil, err
	}
	return rejects.ReadEdits(reader)
}

func (c *rejectsCommand) drop() *cobra.Command {
	command := c.command("drop", "Close open rejects without writing them", func(ctx context.Context, b books, s rejects.Selection) error {
		var n int64
		err := store.Transact(ctx, s.DB, func(tx store.Tx) (err error) {
			n, err = b.Drop(ctx, tx, s.Filter)
			return err
		})
		if err == nil {
			c.say("Dropped %s. They stay in rowdock_rejects, closed, until their load is pruned.", counted(n, "reject"))
		}
		return err
	})
	command.PreRunE = func(*cobra.Command, []string) error {
		if c.filter.Load != 0 || c.filter.IDs != nil {
			return nil
		}
		return needTable(c.table)
	}
	return command
}
