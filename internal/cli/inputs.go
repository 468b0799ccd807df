package cli

import (
	"context"
	"errors"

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
