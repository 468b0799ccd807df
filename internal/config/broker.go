package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// Access is how Rowdock proves itself to a broker, and a broker to it.
type Access struct {
	User, Password string
	TLS            bool
	CA, Cert, Key  string
}

// accessOptions can stand under nats, kafka and rabbitmq.
var accessOptions = []Option[Access]{
	{Name: "user", Arg: "NAME", Help: "the user to log in as", Set: text(func(a *Access) *string { return &a.User })},
	{Name: "password", Arg: "SECRET", Help: "the user's password", Set: text(func(a *Access) *string { return &a.Password })},
	{Name: "tls", Help: "connect with TLS, as the other tls settings and a tls:// or amqps:// URL also do", Set: onOff(func(a *Access) *bool { return &a.TLS })},
	{Name: "tls-ca", Arg: "FILE", Help: "trust these PEM certificates instead of the system's", Set: text(func(a *Access) *string { return &a.CA })},
	{Name: "tls-cert", Arg: "FILE", Help: "a PEM client certificate", Set: text(func(a *Access) *string { return &a.Cert })},
	{Name: "tls-key", Arg: "FILE", Help: "its private key", Set: text(func(a *Access) *string { return &a.Key })},
}

// TLSConfig reads the files as they are now. It returns nil if no setting asks for TLS.
func (a *Access) TLSConfig() (*tls.Config, error) {
	if !a.TLS && a.CA == "" && a.Cert == "" && a.Key == "" {
		return nil, nil
	}
	c := &tls.Config{}
	if a.CA != "" {
		pem, err := os.ReadFile(a.CA)
		if c.RootCAs = x509.NewCertPool(); err != nil {
			return nil, fmt.Errorf("tls_ca: %w", err)
		} else if !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls_ca: %s holds no PEM certificate", a.CA)
		}
	}
	if a.Cert != "" || a.Key != "" {
		certificate, err := tls.LoadX509KeyPair(a.Cert, a.Key)
		if err != nil {
			return nil, fmt.Errorf("tls_cert and tls_key must name a PEM certificate and its key: %w", err)
		}
		c.Certificates = []tls.Certificate{certificate}
	}
	return c, nil
}

// parseURL never repeats its text, which may hold a password. It refuses a URL
// in which a stray / ? or # would make part of one pass for a host or a path.
func parseURL(text string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" || strings.Contains(u.EscapedPath()+u.RawQuery+u.Fragment, "@") {
		return nil, fmt.Errorf("give %s://HOST:PORT, with any special characters in a password percent-encoded", schemes[0])
	}
	return u, nil
}

func parseWait(text string) (time.Duration, error) {
	d, err := ParseDuration(text)
	if err == nil && d < 100*time.Millisecond {
		err = errors.New("give 100ms or more")
	}
	return d, err
}
