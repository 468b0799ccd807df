package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/source/rejects"
	"github.com/rowdock/rowdock/internal/store"
)

// rejectsCommand is rowdock rejects, with the flags that select them.
type rejectsCommand struct {
	*app
	table  string
	filter ledger.RejectFilter
}

func (a *app) rejectsCommand() *cobra.Command {
	c := &rejectsCommand{app: a}
	command := &cobra.Command{
		Use: "rejects", Short: "See and repair the records that could not be written", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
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
		return c.withBooks(command.Context(), c.table, func(b books) error {
			c.filter.Target = b.target
			return do(command.Context(), b, rejects.Selection{DB: b.Pool, Ledger: b.Ledger, Filter: c.filter})
		})
	}}
}

// showOpen lists the open rejects by load and cause, and returns how many loads have some.
func showOpen(ctx context.Context, s rejects.Selection, write func(string, ...any)) (loads int, err error) {
	err = store.Transact(ctx, s.DB, func(tx store.Tx) error {
		groups, err := s.Ledger.Groups(ctx, tx, s.Filter)
		for ; len(groups) > 0; loads++ {
			first, total := groups[0], int64(0)
			n := slices.IndexFunc(append(groups, ledger.Group{}), func(g ledger.Group) bool { return g.Load != first.Load })
			for _, g := range groups[:n] {
				total += g.Count
			}
			write("%s → %s (load %d): %s\n%s", first.Source, first.Target, first.Load, counted(total, "open reject"), strings.Join(causeLines(groups[:n], nil), "\n"))
			groups = groups[n:]
		}
		return err
	})
	return loads, err
}

type rejectObject struct {
	ID         int64     `json:"id"`
	Load       int64     `json:"load"`
	Table      string    `json:"table"`
	Source     string    `json:"source"`
	Line       int64     `json:"line"`
	Column     string    `json:"column,omitempty"`
	Code       string    `json:"code"`
	Cause      string    `json:"cause"`
	Message    string    `json:"message"`
	Raw        string    `json:"raw"`
	RawBytes   []byte    `json:"raw_base64,omitempty"` // if JSON cannot hold them as text
	RejectedAt time.Time `json:"rejected_at"`
}

func (c *rejectsCommand) list() *cobra.Command {
	var asJSON bool
	command := c.command("list", "List open rejects by cause", func(ctx context.Context, _ books, s rejects.Selection) error {
		if asJSON {
			out := json.NewEncoder(c.out)
			return s.Each(ctx, func(r ledger.Reject) error {
				o := rejectObject{r.ID, r.Load, r.Target, r.Source, r.Line, r.Column, r.Code, r.Cause, r.Message, string(r.Raw), nil, r.RejectedAt}
				if !utf8.Valid(r.Raw) {
					o.RawBytes = r.Raw
				}
				return out.Encode(o)
			})
		}
		loads, err := showOpen(ctx, s, c.print)
		if err != nil {
			return err
		} else if loads == 0 {
			c.say("There are no open rejects.")
			return nil
		}
		return c.showExamples(ctx, s)
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a reject")
	return command
}

var errEnough = errors.New("enough")

func (c *rejectsCommand) showExamples(ctx context.Context, s rejects.Selection) error {
	const most = 10
	shown := 0
	c.print("\nThe first of them:")
	err := s.Each(ctx, func(r ledger.Reject) error {
		c.print("  #%d  %s line %d: %s", r.ID, r.Source, r.Line, r.Message)
		if shown++; shown == most {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	c.say("\nMend the table and run rowdock rejects retry, or edit the records with rowdock rejects export.")
	return nil
}

func (c *rejectsCommand) export() *cobra.Command {
	var output, as string
	command := c.command("export", "Write open rejects to a file, to edit for retry --from", func(ctx context.Context, _ books, s rejects.Selection) (err error) {
		if ending := strings.TrimPrefix(strings.ToLower(filepath.Ext(output)), "."); as == "" && (ending == "csv" || ending == "jsonl") {
			as = ending
		} else if as != "" && as != string(format.CSV) && as != string(format.JSONLines) {
			return document.Mistaken("", "--format: give csv or jsonl")
		}
		w := c.out
		if output != "" {
			// It may hold edits that have not been retried yet.
			f, openErr := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if openErr != nil {
				return document.Mistaken("", "%v; give --output a new name", openErr)
			}
			defer func() { err = errors.Join(err, f.Close()) }()
			w = f
		}
		n, err := s.Export(ctx, w, format.Name(as))
		if err == nil {
			c.say("Exported %s. Edit the file, keep its _reject_id, and run: rowdock rejects retry --from FILE", counted(n, "reject"))
		}
		return err
	})
	command.Flags().StringVarP(&output, "output", "o", "", "the new `FILE` (default: standard output)")
	command.Flags().StringVar(&as, "format", "", "`csv|jsonl` (default: by the file's ending, or as the records came)")
	return command
}

func (c *rejectsCommand) retry() *cobra.Command {
	var from string
	var overwrite bool
	var given *config.Given
	command := c.command("retry", "Try open rejects again, with their load's settings or others", func(ctx context.Context, b books, s rejects.Selection) (err error) {
		retry := rejects.Retry{Selection: s, Dialect: b.Dialect(), Given: *given, Overwrite: overwrite, Notify: func(err error, wait time.Duration) {
			c.say("%v; trying again in %s", err, wait.Round(time.Millisecond))
		}}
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
	command.Flags().StringVar(&from, "from", "", "retry the rejects in this edited export `FILE`, as they are there")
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
