package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Access is how Rowdock proves itself to a broker, and a broker to it.
type Access struct {
	User, Password string
	TLS            bool
	CA, Cert, Key  string
}

// AccessOptions can stand under nats, kafka and rabbitmq.
var AccessOptions = []Option[Access]{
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

// NATS names a JetStream stream to read, or a subject to publish to.
type NATS struct {
	Access
	URLs                     []*url.URL
	Token, Credentials, NKey string
	Domain                   string

	Stream, Consumer string
	Subjects         []string
	RedeliverAfter   time.Duration
}

var natsServer = []Option[NATS]{
	{Name: "url", Arg: "URLS", Help: "the servers, as nats://HOST:PORT or tls://HOST:PORT", Set: func(n *NATS, text string) error {
		for one := range strings.SplitSeq(text, ",") {
			u, err := parseURL(strings.TrimSpace(one), "nats", "tls", "ws", "wss")
			if err != nil {
				return err
			}
			n.URLs = append(n.URLs, u)
		}
		return nil
	}},
	{Name: "token", Arg: "SECRET", Help: "a token to log in with", Set: text(func(n *NATS) *string { return &n.Token })},
	{Name: "credentials", Arg: "FILE", Help: "a .creds file with a user's JWT and seed", Set: text(func(n *NATS) *string { return &n.Credentials })},
	{Name: "nkey", Arg: "FILE", Help: "a file with an NKey seed", Set: text(func(n *NATS) *string { return &n.NKey })},
	{Name: "domain", Arg: "NAME", Help: "the JetStream domain", Set: text(func(n *NATS) *string { return &n.Domain })},
}

// NATSOptions are the settings under a source's nats, beside AccessOptions.
var NATSOptions = slices.Concat(natsServer, []Option[NATS]{
	{Name: "stream", Arg: "NAME", Help: "the stream to read", Set: text(func(n *NATS) *string { return &n.Stream })},
	{Name: "subjects", Arg: "SUBJECTS", Help: "read only these subjects, which may have wildcards", Set: names(func(n *NATS) *[]string { return &n.Subjects })},
	{Name: "consumer", Arg: "NAME", Help: "read through this existing durable pull consumer", Set: text(func(n *NATS) *string { return &n.Consumer })},
	{Name: "redeliver-after", Arg: "TIME", Default: "5m", Help: "with on_error: leave, when a bad message is tried again",
		Set: parsed(parseWait, func(n *NATS) *time.Duration { return &n.RedeliverAfter })},
})

// NATSOutletOptions are the settings under publish_to's nats, beside AccessOptions.
var NATSOutletOptions = slices.Concat(natsServer, []Option[NATS]{
	{Name: "subject", Arg: "SUBJECT", Help: "the subject to publish to, which a stream must hold", Set: names(func(n *NATS) *[]string { return &n.Subjects })},
})

// Kafka names topics to read, or one to publish to.
type Kafka struct {
	Access
	Brokers   []string
	SASL      string
	Topics    []string
	Group     string
	Partition int32
}

// The SASL mechanisms.
const (
	SASLPlain    = "plain"
	SASLScram256 = "scram-sha-256"
	SASLScram512 = "scram-sha-512"
)

var kafkaCluster = []Option[Kafka]{
	{Name: "brokers", Arg: "ADDRESSES", Help: "some of the brokers, as HOST:PORT", Set: func(k *Kafka, text string) error {
		for one := range strings.SplitSeq(text, ",") {
			if _, _, err := net.SplitHostPort(one); err != nil || strings.ContainsAny(one, "/@") {
				return errors.New("give HOST:PORT")
			}
		}
		return names(func(k *Kafka) *[]string { return &k.Brokers })(k, text)
	}},
	{Name: "sasl", Arg: "MECHANISM", Default: SASLPlain, Help: "how user and password are sent: plain, scram-sha-256 or scram-sha-512",
		Set: oneOf([]string{SASLPlain, SASLScram256, SASLScram512}, func(k *Kafka) *string { return &k.SASL })},
	{Name: "topic", Arg: "NAME", Help: "the topic; a source may list several", Set: names(func(k *Kafka) *[]string { return &k.Topics })},
}

// KafkaOptions are the settings under a source's kafka, beside AccessOptions.
var KafkaOptions = slices.Concat(kafkaCluster, []Option[Kafka]{
	{Name: "group", Arg: "NAME", Help: "the consumer group (default: rowdock- and the source's name)", Set: text(func(k *Kafka) *string { return &k.Group })},
})

// KafkaOutletOptions are the settings under publish_to's kafka, beside AccessOptions.
var KafkaOutletOptions = slices.Concat(kafkaCluster, []Option[Kafka]{
	{Name: "partition", Arg: "N", Default: "0", Help: "the one partition to publish to, since only that keeps an order", Set: parsed(func(text string) (int32, error) {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return 0, errors.New("give a whole number, 0 or more")
		}
		return int32(n), nil
	}, func(k *Kafka) *int32 { return &k.Partition })},
})

// RabbitMQ names a queue to read.
type RabbitMQ struct {
	Access
	URL      *url.URL
	Queue    string
	Prefetch int
}

// RabbitMQOptions are the settings under a source's rabbitmq, beside AccessOptions.
var RabbitMQOptions = []Option[RabbitMQ]{
	{Name: "url", Arg: "URL", Help: "the server, as amqp://USER:PASSWORD@HOST:PORT/VHOST or amqps://…",
		Set: parsed(func(text string) (*url.URL, error) { return parseURL(text, "amqp", "amqps") }, func(r *RabbitMQ) **url.URL { return &r.URL })},
	{Name: "queue", Arg: "NAME", Help: "the classic or quorum queue to read", Set: text(func(r *RabbitMQ) *string { return &r.Queue })},
	{Name: "prefetch", Arg: "N", Default: "8000", Help: "the most messages that an instance holds, and so the most in a commit; up to 65535",
		Set: positive(func(r *RabbitMQ) *int { return &r.Prefetch })},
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

func (n *NATS) access() *Access     { return &n.Access }
func (k *Kafka) access() *Access    { return &k.Access }
func (r *RabbitMQ) access() *Access { return &r.Access }
