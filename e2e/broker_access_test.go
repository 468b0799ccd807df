package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/rowdock/rowdock/internal/testbus"
	"github.com/rowdock/rowdock/internal/testproxy"
)

const brokerPassword = "opensesame"

// secured returns a server's TLS settings, and writes its certificate to ca.pem.
func (r *rig) secured() *tls.Config {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	r.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	return &tls.Config{Certificates: lender.TLS.Certificates}
}

// Each returns a source with the right password.
var securedBrokers = map[string]func(*testing.T, *rig) (source, password string){
	"nats": func(t *testing.T, r *rig) (string, string) {
		s := testbus.StartNATS(t, natsd.Options{StoreDir: t.TempDir(), Username: "loader", Password: brokerPassword, TLSConfig: r.secured(), TLSTimeout: 30})
		conn := the(nats.Connect("", nats.InProcessServer(s), nats.UserInfo("loader", brokerPassword)))(t)
		defer conn.Close()
		the(the(jetstream.New(conn))(t).CreateStream(background, jetstream.StreamConfig{Name: "ORDERS"}))(t)
		return fmt.Sprintf("nats: {url: 'tls://loader:%s@%s', stream: ORDERS, tls_ca: ca.pem}", brokerPassword, s.Addr()), brokerPassword
	},
	"kafka": func(t *testing.T, r *rig) (string, string) {
		c := the(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"), kfake.TLS(r.secured()), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "loader", brokerPassword)))(t)
		t.Cleanup(c.Close)
		return fmt.Sprintf("kafka: {brokers: %q, topic: orders, sasl: scram-sha-512, user: loader, password: %s, tls_ca: ca.pem}", c.ListenAddrs()[0], brokerPassword), brokerPassword
	},
	"rabbitmq": func(t *testing.T, r *rig) (string, string) {
		b, secure := newRabbit(t, "classic"), r.secured()
		u := the(url.Parse(b.URL))(t)
		u.Scheme, u.Host = "amqps", testproxy.Listen(t, func(client net.Conn) { b.Cable().Carry(tls.Server(client, secure)) })
		password, _ := u.User.Password()
		return fmt.Sprintf("rabbitmq: {url: %q, queue: %s, tls_ca: ca.pem}", u, b.Queue), ":" + password + "@"
	},
}

func TestBrokerAccess(t *testing.T) {
	t.Parallel()
	for name, open := range securedBrokers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := brokerRig(t)
			source, password := open(t, r)
			config := "sources:\n  s: {document: t, " + source + "}\n"
			r.write("rowdock.yaml", config)
			r.run("check").exits(clean)
			r.write("rowdock.yaml", strings.Replace(config, "tls_ca: ca.pem", "tls: true", 1))
			r.run("check").exits(unfinished).says("certificate")

			const wrong = "letmein"
			s := r.serve(strings.Replace(config, password, strings.Replace(password, strings.Trim(password, ":@"), wrong, 1), 1))
			s.awaitTrouble("cannot be reached")
			shown := s.get("/v1/stats").body + s.stop().stderr
			r.write("rowdock.yaml", "sources:\n  s: {document: t, rabbitmq: {url: 'amqp://loader:1/"+wrong+"@host', queue: q}}\n")
			if shown += r.run("check").exits(misuse).stderr; strings.Contains(shown, wrong) {
				t.Errorf("the password is shown: %s", shown)
			}
		})
	}
}
