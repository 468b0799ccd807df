package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode/deferred"
	"github.com/rowdock/rowdock/internal/service"
)

// deferredCommand is one of rowdock deferred. They work on the state folder, whether or not its server runs.
type deferredCommand struct {
	*instance
	source  string
	numbers []int64

	file  *config.File
	queue *deferred.Queue
}

func (a *app) deferredSubcommand(use, short string, do func(*deferredCommand, context.Context) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	c := &deferredCommand{instance: a.instance(command, stateOption)}
	command.Flags().StringVar(&c.source, "source", "", "only the documents of the source of this `NAME`")
	command.Flags().Int64SliceVar(&c.numbers, "id", nil, "only those with these `IDS`")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if c.file, err = c.read(); err != nil {
			return err
		}
		path := service.FolderOf(c.file).Deferred()
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return document.Mistaken("", "%s is not a server's state folder; name that with --state", service.FolderOf(c.file))
		}
		if c.queue, err = deferred.Open(path); err != nil {
			return err
		}
		defer c.queue.Close()
		return do(c, command.Context())
	}
	return command
}

func (a *app) deferredCommand() *cobra.Command {
	command := commandGroup("deferred", "See the documents that wait in a server's state folder")
	var asJSON bool
	var folder string
	list := a.deferredSubcommand("list", "List them, each source's in order", func(c *deferredCommand, ctx context.Context) error { return c.list(ctx, asJSON) })
	list.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a document")
	export := a.deferredSubcommand("export", "Write each to a file, as it was sent", func(c *deferredCommand, ctx context.Context) error { return c.export(ctx, folder) })
	export.Flags().StringVarP(&folder, "output", "o", "deferred", "the `DIR` for the files")
	command.AddCommand(list, export,
		a.deferredSubcommand("check", "Try them against today's document types and tables, and change nothing", (*deferredCommand).check),
		a.deferredSubcommand("drop", "Remove them without writing them", (*deferredCommand).drop))
	return command
}

// pages visits the chosen entries, some of one source at a time.
func (c *deferredCommand) pages(ctx context.Context, visit func([]deferred.Entry) error) error {
	for _, source := range slices.Sorted(maps.Keys(c.queue.Totals())) {
		for after := int64(0); c.source == "" || source == c.source; {
			page, err := c.queue.After(source, after)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			} else if len(page) == 0 {
				break
			}
			after = page[len(page)-1].Number
			page = slices.DeleteFunc(page, func(e deferred.Entry) bool { return c.numbers != nil && !slices.Contains(c.numbers, e.Number) })
			if len(page) == 0 {
				continue
			} else if err := visit(page); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *deferredCommand) each(ctx context.Context, visit func(deferred.Entry) error) (n int64, err error) {
	err = c.pages(ctx, func(page []deferred.Entry) error {
		for _, e := range page {
			if err := visit(e); err != nil {
				return err
			}
			n++
		}
		return nil
	})
	return n, err
}

func (c *deferredCommand) list(ctx context.Context, asJSON bool) error {
	type object struct {
		ID         int64  `json:"id"`
		Source     string `json:"source"`
		Type       string `json:"type"`
		ReceivedAt string `json:"received_at"`
		Bytes      int    `json:"bytes"`
		Position   string `json:"position,omitempty"`
	}
	w, out := inColumns(c.out), json.NewEncoder(c.out)
	headed := false
	n, err := c.each(ctx, func(e deferred.Entry) error {
		if asJSON {
			return out.Encode(object{e.Number, e.Source, e.Type, e.ReceivedAt.UTC().Format(time.RFC3339Nano), len(e.Body), e.Position})
		} else if !headed {
			writeLine(w, "ID\tSOURCE\tTYPE\tRECEIVED\tSIZE\tKEY")
			headed = true
		}
		writeLine(w, "%d\t%s\t%s\t%s\t%s\t%s", e.Number, e.Source, e.Type, instant(e.ReceivedAt), humanize.IBytes(uint64(len(e.Body))), e.Position)
		return nil
	})
	if err = errors.Join(err, w.Flush()); err == nil {
		c.say("%s.", counted(n, "deferred document"))
	}
	return err
}

func (c *deferredCommand) export(ctx context.Context, folder string) error {
	n, err := c.each(ctx, func(e deferred.Entry) error {
		// The numbers have one length, so the names sort in the order of arrival.
		path := filepath.Join(folder, url.QueryEscape(e.Source), fmt.Sprintf("%d-%s.%s", e.Number, url.QueryEscape(e.Type), cmp.Or(e.Format, "txt")))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return os.WriteFile(path, e.Body, 0o600)
	})
	if err == nil {
		c.say("Exported %s to %s. They stay deferred until they are written or dropped.", counted(n, "document"), folder)
	}
	return err
}

func (c *deferredCommand) drop(ctx context.Context) error {
	if c.source == "" && c.numbers == nil {
		return document.Mistaken("", "name the documents to drop with --source or --id")
	}
	var dropped int64
	remove := func(first, last deferred.Entry) error {
		n, err := c.queue.Remove(first.Source, first.Number, last.Number)
		dropped += n
		return err
	}
	var err error
	if c.numbers == nil {
		err = c.pages(ctx, func(page []deferred.Entry) error { return remove(page[0], page[len(page)-1]) })
	} else {
		_, err = c.each(ctx, func(e deferred.Entry) error { return remove(e, e) })
	}
	c.say("Dropped %s.", counted(dropped, "document"))
	return err
}

func (c *deferredCommand) check(ctx context.Context) error {
	pool, err := c.connect(ctx, c.file.Database, false)
	if err != nil {
		return err
	}
	defer pool.Close()
	trial, err := service.BeginTrial(ctx, pool, c.ledgerSchema, c.file)
	if err != nil {
		return err
	}
	defer trial.End()

	var total message.Counts
	var documents int64
	err = c.pages(ctx, func(page []deferred.Entry) error {
		return trial.Try(ctx, page, func(e deferred.Entry, result message.Result) {
			documents++
			total.Add(result.Counts)
			for _, r := range result.Rejects {
				c.print("%d  %s → %s line %d: %s", e.Number, e.Source, e.Type, r.Line, r.Message)
			}
		})
	})
	if err != nil {
		return err
	}
	c.say("Of %s in %s, %s would be written, %s rejected and %s skipped. Nothing was changed.", counted(total.Read, "record"),
		counted(documents, "deferred document"), humanize.Comma(total.Written), humanize.Comma(total.Rejected), humanize.Comma(total.Skipped))
	if total.Rejected > 0 {
		c.status = OpenRejects
	}
	return nil
}
