package e2e

import (
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/testproxy"
)

func TestPasswordsAreNeverShown(t *testing.T) {
	r := postgresRig(t)
	r.exec(notes + "GRANT ALL ON t TO PUBLIC")
	role := r.dropPrivileges()
	password, good := role+"-word", r.url
	r.write("t.csv", stuck)
	hides := func(result result) {
		t.Helper()
		if strings.Contains(result.stdout+result.stderr, password) {
			result.fail("shows the password")
		}
	}

	hides(r.load("t.csv").exits(withRejects))
	for _, command := range []string{"loads", "loads --json", "rejects list", "rejects list --json", "load --help"} {
		hides(r.run(strings.Fields(command)...).exits(clean))
	}
	if ledger := r.rows("SELECT * FROM rowdock_loads"); strings.Contains(ledger[0], password) {
		t.Errorf("the ledger holds the password: %s", ledger)
	}

	r.editURL(func(u *url.URL) { u.User, u.RawQuery = url.User(role), u.RawQuery+"&password="+password })
	hides(r.load("t.csv").alreadyLoaded())

	deaf := testproxy.Listen(t, func(c net.Conn) { c.Close() })
	for _, spoil := range []func(*url.URL){
		func(u *url.URL) { u.Path = "/no_such_database" },
		func(u *url.URL) { u.Host = deaf },
		func(u *url.URL) { u.Host = "127.0.0.1:port" },
		func(u *url.URL) { u.Scheme = "postgress" },
		func(u *url.URL) { u.RawQuery = "sslmode=perhaps" },
	} {
		r.url = good
		r.editURL(spoil)
		// It may be retrying, so it is stopped once it has complained.
		hides(r.startLoad("t.csv").awaitMessage().signal(os.Interrupt).exits(unfinished, misuse, killed))
	}
}
