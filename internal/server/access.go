package server

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/service"
	"github.com/rowdock/rowdock/internal/webhook"
)

// access says who may call a route. The admin may call all.
type access uint8

const (
	anyone access = iota
	holder        // of any token
	reader        // a source with the path's type under read
	writer        // likewise under write; or a webhook, which shows itself only with its body
	admin
)

// adminSource is the source of what the admin posts without naming one.
var adminSource = &config.Source{Name: service.AdminSource}

var errToken = unauthorised.with("give a token as Authorization: Bearer TOKEN")

func (c *call) admit(needed access) error {
	header := c.request.Header
	if needed == anyone {
		return nil
	}
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	// No document type may see them, nor any deferred document keep them.
	delete(header, "Authorization")
	delete(header, "Proxy-Authorization")
	delete(header, "Cookie")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		if needed == writer && c.webhooks() != nil {
			return nil
		}
		return errToken
	}

	hash, named := sha256.Sum256([]byte(token)), header.Get("Rowdock-Source")
	if c.isAdmin = hash == c.admin; c.isAdmin {
		if needed != writer {
			return nil
		}
		return c.nameSource(named)
	}

	name := c.request.PathValue("type")
	switch c.source = c.SourceOf(hash); {
	case c.source == nil:
		return unauthorised.with("the token is not known")
	case named != "" && named != c.source.Name:
		return forbidden.with("only the admin token can name another source with Rowdock-Source")
	case needed == admin:
		return forbidden.with("this needs the admin token")
	case needed == reader && !slices.Contains(c.source.Read, name):
		return forbidden.with("%s may not read %q; the operator can list it under the source's read", c.source.Name, name)
	case needed == writer && !slices.Contains(c.source.Write, name):
		return forbidden.with("%s may not write %q; the operator can list it under the source's write", c.source.Name, name)
	}
	return nil
}

func (c *call) nameSource(name string) error {
	if c.source = c.config.Sources[cmp.Or(name, adminSource.Name)]; c.source != nil {
		return nil
	} else if name == "" {
		c.source = adminSource
		return nil
	} else if err := config.CheckSourceName(name); err != nil {
		return badRequest.with("Rowdock-Source: %v", err)
	}
	c.source = c.config.Source(name)
	return nil
}

// webhooks returns the sources that may have signed the request.
func (c *call) webhooks() (sources []*config.Source) {
	for _, source := range c.config.Sources {
		if source.Webhook != nil && source.Webhook.Signed(c.request.Header) && slices.Contains(source.Write, c.request.PathValue("type")) {
			sources = append(sources, source)
		}
	}
	slices.SortFunc(sources, func(a, b *config.Source) int { return strings.Compare(a.Name, b.Name) })
	return sources
}

// verify finds the source that signed a body, and returns the delivery's id.
func (c *call) verify(body []byte) (id string, err error) {
	reason := webhook.ErrSignature
	for _, source := range c.webhooks() {
		if id, err = source.Webhook.Verify(c.request.Header, body, c.began); err == nil {
			c.source = source
			return id, nil
		} else if errors.Is(err, webhook.ErrStale) {
			reason = err
		}
	}
	return "", unauthorised.with("%v", reason)
}
