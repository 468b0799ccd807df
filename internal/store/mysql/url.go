package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	client "github.com/go-sql-driver/mysql"
)

// parseURL reads a URL whose parameters are named as the mysql client's options are.
// No error quotes it, since it may hold a password.
func parseURL(text string) (_ *client.Config, infile bool, _ error) {
	u, err := url.Parse(text)
	if err != nil || len(u.Path) < 2 {
		return nil, false, errors.New("the MySQL URL is not valid; write mysql://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"with special characters in the password percent-encoded")
	}
	params := u.Query()
	take := func(name string) string {
		defer params.Del(name)
		return params.Get(name)
	}
	host := cmp.Or(u.Hostname(), "localhost")
	password, _ := u.User.Password()

	config := client.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(u.Port(), "3306"))
	config.User, config.DBName = cmp.Or(u.User.Username(), os.Getenv("USER")), u.Path[1:]
	config.Passwd, config.Timeout = cmp.Or(take("password"), password, os.Getenv("MYSQL_PWD")), 10*time.Second
	mode, authority := "preferred", take("ssl-ca")
	if socket := take("socket"); socket != "" {
		config.Net, config.Addr, mode = "unix", socket, "disabled"
	} else if authority != "" {
		mode = "verify_identity"
	}
	mode, certificate, key := strings.ToLower(cmp.Or(take("ssl-mode"), mode)), take("ssl-cert"), take("ssl-key")
	if infile = take("local-infile") != "0"; len(params) > 0 {
		return nil, false, errors.New("a MySQL URL takes only the parameters socket, password, local-infile, ssl-mode, ssl-ca, ssl-cert and ssl-key")
	}
	config.AllowFallbackToPlaintext = mode == "preferred"
	config.TLS, err = secure(mode, host, authority, certificate, key)
	return config, infile, err
}

// secure sets up TLS from a mode and the paths of PEM files.
func secure(mode, host, authority, certificate, key string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: mode != "verify_identity"} //nolint:gosec // as the mode asks
	if authority != "" {
		pem, err := os.ReadFile(authority)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("ssl-ca: %w", cmp.Or(err, errors.New("the file holds no PEM certificate")))
		}
	}
	if certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(key, certificate))
		if err != nil {
			return nil, fmt.Errorf("ssl-cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	switch mode {
	case "disabled":
		return nil, nil
	case "verify_ca":
		config.VerifyConnection = func(state tls.ConnectionState) error {
			chain := x509.NewCertPool()
			for _, link := range state.PeerCertificates[1:] {
				chain.AddCert(link)
			}
			_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: config.RootCAs, Intermediates: chain})
			return err
		}
	case "preferred", "required", "verify_identity":
	default:
		return nil, errors.New("ssl-mode must be disabled, preferred, required, verify_ca or verify_identity")
	}
	return config, nil
}
