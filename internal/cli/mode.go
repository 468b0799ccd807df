package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/service"
)

func (a *app) modeCommand() *cobra.Command {
	command := commandGroup("mode", "Open and close a running server, for one source or for SYSTEM")
	command.AddCommand(
		a.clientCommand("set SOURCE MODE", "Set OPEN, CLOSED_DEFER, CLOSED_NOERROR or CLOSED_ERROR; closing waits for the writes in flight", 2,
			func(ctx context.Context, c *client, args []string) error {
				body, _ := json.Marshal(map[string]string{"mode": args[1]}) // strings always can be
				return c.changeMode(ctx, http.MethodPut, args[0], body)
			}),
		a.clientCommand("clear SOURCE", "Let a source follow SYSTEM, or SYSTEM default_mode", 1,
			func(ctx context.Context, c *client, args []string) error {
				return c.changeMode(ctx, http.MethodDelete, args[0], nil)
			}),
		a.clientCommand("list", "List the modes", 0, listModes),
	)
	return command
}

func (c *client) changeMode(ctx context.Context, method, source string, body []byte) error {
	set, err := callServer[service.ModeSet](ctx, c, method, "/v1/modes/"+url.PathEscape(source), body)
	if err != nil {
		return err
	}
	if set.From == mode.FromSystem && set.Source != mode.System {
		c.say("%s is %s, as SYSTEM is.", set.Source, set.Mode)
	} else {
		c.say("%s is %s.", set.Source, set.Mode)
	}
	if !set.Known && set.Source != service.AdminSource {
		c.say("No source of that name is configured or has posted yet; check it with rowdock mode list.")
	}
	if !set.Shared {
		c.say("The database cannot be reached, so other instances learn of this only once it is back.")
	}
	return nil
}

func listModes(ctx context.Context, c *client, _ []string) error {
	modes, err := callServer[service.Modes](ctx, c, http.MethodGet, "/v1/modes", nil)
	if err != nil {
		return err
	}
	w := inColumns(c.out)
	writeLine(w, "SOURCE\tMODE\tSET")
	writeLine(w, "%s\t%s\t%s", mode.System, cmp.Or(modes.System, modes.Default), cmp.Or(modes.System, "-"))
	for _, name := range slices.Sorted(maps.Keys(modes.Sources)) {
		writeLine(w, "%s\t%s\t%s", name, modes.Sources[name].Mode, cmp.Or(modes.Sources[name].Own, "-"))
	}
	return w.Flush()
}
