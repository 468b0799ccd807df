package config

import (
	"crypto/tls"

	"github.com/rowdock/rowdock/internal/document"
)

// Certificate reads the configuration's TLS certificate. It returns nil if there is none.
func (f *File) Certificate() (*tls.Certificate, error) {
	if f.TLSCert == "" && f.TLSKey == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return nil, document.Mistaken("", "tls_cert and tls_key must name a PEM certificate and its key: %v", err)
	}
	return &certificate, nil
}
