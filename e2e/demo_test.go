package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.token = ""
	r.write("rowdock.yaml", "not for the demo")
	s := &server{rig: r, process: r.start("demo", "--listen", "127.0.0.1:0"), client: http.DefaultClient}
	var said []string
	await(t, "the address", func() bool {
		said = regexp.MustCompile(`Open (\S+) and sign in with the token (\S+)\n`).FindStringSubmatch(s.stdout.String())
		return said != nil
	})
	s.base, r.token = said[1], said[2]
	await(t, "good and bad records", func() bool {
		groups := s.get("/v1/rejects/groups").is(200).body
		return strings.Contains(groups, `"source":"shop"`) && strings.Contains(groups, `"source":"catalogue.csv"`) && s.get("/v1/documents/orders/1").status == 200
	})
	database := strings.TrimPrefix(s.stat("database.name"), "sqlite:")
	s.stop()
	if _, err := os.Stat(database); !os.IsNotExist(err) || r.hasTable("orders") {
		t.Errorf("the demo left %s behind, or used $ROWDOCK_DB", database)
	}
}
