package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/source/file"
)

// inputs finds what the arguments name, before anything is loaded.
func (a *app) inputs(ctx context.Context, args []string, options format.Options) (inputs []*file.Input, err error) {
	for _, argument := range args {
		found, notes, err := file.Find(ctx, argument, options)
		if err != nil {
			closeAll(inputs)
			if errors.Is(err, file.ErrNothing) {
				err = document.Mistaken("", "%v", err)
			}
			return nil, err
		}
		for _, note := range notes {
			a.say("%s", note)
		}
		inputs = append(inputs, found...)
	}
	return inputs, nil
}

func closeAll(inputs []*file.Input) {
	for _, input := range inputs {
		input.Close()
	}
}

func tableOf(input *file.Input, settings config.Load) string {
	return cmp.Or(settings.Table, input.DefaultTable())
}

// shareATable reports whether two of the inputs go into one table.
func shareATable(inputs []*file.Input, settings config.Load) bool {
	tables := map[string]bool{}
	for _, input := range inputs {
		tables[tableOf(input, settings)] = true
	}
	return len(tables) < len(inputs)
}

// about puts a file's name before an error: "orders.csv line 7: …" or "orders.csv: …".
func about(path string, err error) error {
	var line int
	if err == nil {
		return nil
	} else if _, noLine := fmt.Sscanf(err.Error(), "line %d", &line); noLine == nil {
		return fmt.Errorf("%s %w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
