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
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/service"
)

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
	certificate, _ := f.Certificate()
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
