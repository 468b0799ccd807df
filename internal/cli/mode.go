package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/service"
)

// stateOption is the one option of the server that the commands beside it need.
var stateOption = config.ServerOptionsNamed("state")

// client calls a running server as its admin. Only the server knows which writes are in flight.
type client struct {
	*instance
	server string
}

func (a *app) clientCommand(use, short string, args int, do func(context.Context, *client, []string) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(args)}
	c := &client{instance: a.instance(command, stateOption)}
	command.Flags().StringVar(&c.server, "server", os.Getenv("ROWDOCK_SERVER"), "the server's `URL` (default: $ROWDOCK_SERVER, then where the state folder's server listens)")
	command.RunE = func(command *cobra.Command, args []string) error { return do(command.Context(), c, args) }
	return command
}

// callServer makes one request, and decodes its answer.
func callServer[T any](ctx context.Context, c *client, method, path string, body []byte) (answer T, err error) {
	f, err := c.read()
	if err != nil {
		if c.server == "" && c.given.Over(config.Server{}).State == "" {
			return answer, err
		}
		f = config.Empty() // a broken configuration must not keep an operator from closing the door
		f.Server = c.given.Over(f.Server)
	}
	folder := service.FolderOf(f)
	token, err := keptToken(folder)
	if err != nil || token == "" {
		return answer, cmp.Or(err, document.Mistaken("", "%s has no admin token; set ROWDOCK_TOKEN, or name the server's folder with --state", folder))
	}
	last, _ := folder.URL() // the default may do
	base := strings.TrimSuffix(cmp.Or(c.server, last, "http://"+f.Listen), "/")
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	request, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(body))
	if err != nil {
		return answer, document.Mistaken("", "--server: %v", err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := c.http(f).Do(request)
	if err != nil {
		return answer, fmt.Errorf("%w\nStart rowdock serve, or name the server with --server", err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return answer, json.NewDecoder(response.Body).Decode(&answer)
	}
	var problem struct{ Detail string }
	_ = json.NewDecoder(response.Body).Decode(&problem) // the status may be all there is
	if response.StatusCode == http.StatusBadRequest {
		return answer, document.Mistaken("", "%s", problem.Detail)
	}
	return answer, errors.New(cmp.Or(problem.Detail, response.Status))
}

// http returns a client that knows the state folder's own server by its very certificate, whatever its address.
func (c *client) http(f *config.File) *http.Client {
	certificate, _ := service.Certificate(f)
	if certificate == nil || c.server != "" {
		return http.DefaultClient
	}
	own := &tls.Config{RootCAs: x509.NewCertPool()}
	own.RootCAs.AddCert(certificate.Leaf)
	if names := certificate.Leaf.DNSNames; len(names) > 0 {
		own.ServerName = strings.Replace(names[0], "*", "any", 1)
	}
	return &http.Client{Transport: &http.Transport{TLSClientConfig: own}}
}

func (a *app) modeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "mode", Short: "Open and close a running server, for one source or for SYSTEM", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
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
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	writeLine(w, "SOURCE\tMODE\tSET")
	writeLine(w, "%s\t%s\t%s", mode.System, cmp.Or(modes.System, modes.Default), cmp.Or(modes.System, "-"))
	for _, name := range slices.Sorted(maps.Keys(modes.Sources)) {
		writeLine(w, "%s\t%s\t%s", name, modes.Sources[name].Mode, cmp.Or(modes.Sources[name].Own, "-"))
	}
	return w.Flush()
}
