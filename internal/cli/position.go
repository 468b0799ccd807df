package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/service"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/store"
)

// positionCommand is rowdock position.
type positionCommand struct {
	*app
	path, part string
	all        bool
}

func (a *app) positionCommand() *cobra.Command {
	c := &positionCommand{app: a}
	command := commandGroup("position", "Show or set how far a stream, a topic or a published feed has been read")
	command.PersistentFlags().StringVar(&c.path, "config", defaultConfig, "the configuration `FILE`")
	list := &cobra.Command{
		Use: "list SOURCE", Short: "List each part's next position, beside what the broker has", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return c.with(command.Context(), args[0], c.list) },
	}
	set := &cobra.Command{
		Use: "set SOURCE first|end|NUMBER", Args: cobra.ExactArgs(2),
		Short:   "Set the next message to read; going back writes messages again, and going forward skips them",
		Example: "  rowdock position set warehouse first\n  rowdock position set billing 1042 --part orders/3",
		RunE: func(command *cobra.Command, args []string) error {
			return c.with(command.Context(), args[0], func(p service.Positions, places []service.Place) error {
				return c.set(command.Context(), p, places, args[1])
			})
		},
	}
	set.Flags().StringVar(&c.part, "part", "", "the part's `NAME`, as position list shows it")
	set.Flags().BoolVar(&c.all, "all", false, "set all parts")
	command.AddCommand(list, set)
	return command
}

func (c *positionCommand) with(ctx context.Context, source string, do func(service.Positions, []service.Place) error) error {
	f, pool, err := c.connectAs(ctx, c.path)
	if err != nil {
		return err
	}
	defer pool.Close()
	p := service.Positions{DB: pool, Config: f, Source: source}
	err = store.Transact(ctx, pool, func(tx store.Tx) (err error) {
		p.Ledger, err = ledger.Ensure(ctx, tx, pool.Dialect(), c.ledgerSchema)
		return err
	})
	if err != nil {
		return err
	}
	places, err := p.List(ctx)
	if errors.Is(err, broker.ErrNoPositions) {
		return document.Mistaken("", "%v", err)
	} else if err != nil {
		return err
	}
	return do(p, places)
}

func (c *positionCommand) list(_ service.Positions, places []service.Place) error {
	w := inColumns(c.out)
	writeLine(w, "PART\tNEXT\tFIRST\tEND")
	for _, p := range places {
		next := strconv.FormatInt(p.At.Position, 10)
		if p.At.Identity == "" {
			next = "-"
		} else if p.At.Identity != p.Identity {
			next += " (of an earlier one)"
		}
		writeLine(w, "%s\t%s\t%d\t%d", p.Part, next, p.First, p.End)
	}
	return w.Flush()
}

func (c *positionCommand) set(ctx context.Context, p service.Positions, places []service.Place, word string) error {
	if c.part != "" {
		places = slices.DeleteFunc(places, func(p service.Place) bool { return p.Part != c.part })
	}
	if len(places) == 0 || len(places) > 1 && !c.all {
		return document.Mistaken("", "name one of the parts of %s with --part, or give --all; see them with: rowdock position list %[1]s", p.Source)
	}
	for i := range places {
		place := &places[i]
		n, err := strconv.ParseInt(word, 10, 64)
		if named, isWord := map[string]int64{"first": place.First, "end": place.End}[word]; isWord {
			n = named
		} else if err != nil || n < place.First || n > place.End {
			return document.Mistaken("", "%q is no position in %s; give first, end or a number from %d to %d", word, place.Part, place.First, place.End)
		}
		place.At.Position = n
	}
	if err := p.Set(ctx, places); err != nil {
		return err
	}
	for _, place := range places {
		c.say("%s goes on at %d in %s.", p.Source, place.At.Position, place.Part)
	}
	return nil
}
