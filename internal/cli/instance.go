package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/state"
)

const defaultConfig = "rowdock.yaml"

// stateOption is the one option of the server that the commands beside it need.
var stateOption = config.ServerOptionsNamed("state")

// instance names a server's configuration and state folder, for the commands that are or reach one.
type instance struct {
	*app
	path  string
	given *config.Choices[config.Server]

	listening func(url, token string) // may be nil
}

func (a *app) instance(command *cobra.Command, options []config.Option[config.Server]) *instance {
	i := &instance{app: a, given: addOptions(command, options)}
	command.Flags().StringVar(&i.path, "config", "", "the configuration `FILE` (default: "+defaultConfig+", if it is there)")
	return i
}

// read returns the configuration, with the flags over it.
func (i *instance) read() (f *config.File, err error) {
	if _, missing := os.Stat(defaultConfig); i.path == "" && errors.Is(missing, fs.ErrNotExist) {
		f = config.Empty()
	} else {
		i.path = cmp.Or(i.path, defaultConfig) // so that its loss cannot open every table
		if f, err = config.ReadFile(i.path); err != nil {
			return nil, err
		}
	}
	f.Server = i.given.Over(f.Server)
	return f, nil
}

// keptToken returns the admin token, or "" if none has been made.
func keptToken(folder state.Folder) (string, error) {
	if token := os.Getenv("ROWDOCK_TOKEN"); token != "" {
		return token, nil
	}
	return folder.Token()
}
