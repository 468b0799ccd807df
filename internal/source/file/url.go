package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/spool"
)

// stallLimit is how long a server may send nothing.
const stallLimit = 2 * time.Minute

func isURL(argument string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(argument), "://")
	return len(scheme) < len(argument) && (scheme == "http" || scheme == "https")
}

// shown returns an argument without the parts of a URL that may be secret.
func shown(argument string) string {
	if !isURL(argument) {
		return argument
	}
	u, err := url.Parse(argument)
	if err != nil {
		return "the URL"
	}
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

// download keeps the whole body before any of it is loaded, so that one that
// is cut off writes nothing, and every pass sees the same bytes.
func download(ctx context.Context, address string) (*Input, error) {
	in, err := fetch(ctx, address)
	if secret, ok := errors.AsType[*url.Error](err); ok {
		err = secret.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the download failed: %w; nothing was written", shown(address), err)
	}
	return in, nil
}

func fetch(ctx context.Context, address string) (*Input, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("the server sent nothing for %v", stallLimit)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	body, err := spool.Of(watched{response.Body, stall})
	if err != nil {
		return nil, err
	}
	in := spooled(shown(address), nameOf(request.URL, response), body)
	in.release = body.Close
	return in, nil
}

// nameOf takes the name from the address: one that the server suggests may differ at every request.
func nameOf(u *url.URL, response *http.Response) string {
	name := path.Base("/" + u.Path)
	if format.Named(plainName(name)) != "" || isZip(name) {
		return name
	}
	if _, parameters, err := mime.ParseMediaType(response.Header.Get("Content-Disposition")); err == nil && isZip(parameters["filename"]) ||
		response.Header.Get("Content-Type") == "application/zip" {
		return name + ".zip"
	}
	if name == "/" {
		return u.Hostname()
	}
	return name
}

type watched struct {
	io.Reader
	stall *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.stall.Reset(stallLimit)
	return w.Reader.Read(p)
}
