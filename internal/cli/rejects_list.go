package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/rejects"
	"github.com/rowdock/rowdock/internal/store"
)

// showOpen lists the open rejects by load and cause, and returns how many loads have some.
func showOpen(ctx context.Context, s rejects.Selection, write func(string, ...any)) (loads int, err error) {
	var groups []ledger.Group
	err = s.Look(ctx, func(tx store.Tx) (err error) {
		groups, err = s.Ledger.Groups(ctx, tx, s.Filter)
		return err
	})
	for ; err == nil && len(groups) > 0; loads++ {
		first, total := groups[0], int64(0)
		n := slices.IndexFunc(append(groups, ledger.Group{}), func(g ledger.Group) bool { return g.Load != first.Load })
		for _, g := range groups[:n] {
			total += g.Count
		}
		write("%s → %s (load %d): %s\n%s", first.Source, first.Target, first.Load, counted(total, "open reject"), strings.Join(causeLines(groups[:n], nil), "\n"))
		groups = groups[n:]
	}
	return loads, err
}

func (c *rejectsCommand) list() *cobra.Command {
	var asJSON bool
	command := c.command("list", "List open rejects by cause", func(ctx context.Context, _ books, s rejects.Selection) error {
		if asJSON {
			out := json.NewEncoder(c.out)
			return s.Each(ctx, func(r ledger.Reject) error { return out.Encode(r.Shown()) })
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
		c.print("  #%d  %s line %d: %s", r.ID, strings.TrimSpace(r.Source+" "+r.Position), r.Line, r.Message)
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
