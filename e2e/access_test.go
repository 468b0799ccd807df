package e2e

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/testdb"
)

// access is how rowdock reaches a server in every test that does not choose for itself.
//
//	""        as an administrator
//	"role"    as a role that may only read and write rows
//	"pooled"  likewise, and through PgBouncer, or in MySQL without LOAD DATA
var access = os.Getenv("ROWDOCK_TEST_ACCESS")

var wantsDDL = regexp.MustCompile(`GRANT (USAGE, )?(CREATE|ALTER)|OWNER TO`)

// restrict applies access before a rig's first command.
func (r *rig) restrict() {
	r.t.Helper()
	if access == "" || r.url != r.db.URL || r.administrator || r.db.Kind == "sqlite" {
		return
	}
	r.becomeRole()
	r.run("init", "--db", r.db.URL).exits(clean)
	if access == "pooled" {
		r.pool()
	}
}

func (r *rig) becomeRole() (name string) {
	r.t.Helper()
	name, u := r.db.Role()
	r.url = u.String()
	return name
}

func (r *rig) pool() {
	r.t.Helper()
	r.editURL(func(u *url.URL) {
		if r.db.Kind == "mysql" {
			u.RawQuery = "local-infile=0"
		} else {
			u.Host = testdb.Pooler(r.t)
		}
	})
}

// eachServer runs f on every store that has roles, as an administrator until f says otherwise.
func eachServer(t *testing.T, f func(t *testing.T, r *rig)) {
	if access != "" {
		t.Skip("the test chooses its own access")
	}
	t.Parallel()
	for _, kind := range serverKinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f(t, newRig(t, kind))
		})
	}
}

// becomeStranger makes rowdock connect as a role with rights on no table but parents.
func (r *rig) becomeStranger() (name string) {
	r.t.Helper()
	name = r.becomeRole()
	r.db.Disown(name)
	r.exec("GRANT SELECT ON parents TO " + name)
	return name
}

var remedy = regexp.MustCompile(`An administrator can allow it with: (.*);`)

// loadWithRemedies runs each statement that the load asks for, until it finishes. It returns them.
func (r *rig) loadWithRemedies(want counts, args ...string) (remedies string) {
	r.t.Helper()
	for {
		result := r.load(args...)
		asked := remedy.FindStringSubmatch(result.stderr)
		if asked == nil {
			result.finishes(want)
			return remedies
		} else if result.exits(unfinished); strings.Contains(remedies, asked[1]) {
			result.fail("the remedy did not help")
		}
		r.exec(asked[1])
		remedies += asked[1] + "\n"
	}
}

func TestEveryMissingRightNamesItsGrant(t *testing.T) {
	eachServer(t, func(t *testing.T, r *rig) {
		r.exec(orders)
		r.becomeStranger()
		r.write("t.csv", lines("id,qty,parent", "1,1,1", "2,0,1", "3,1,1"))
		r.write("changes.csv", lines("op,id,qty", "update,1,5", "delete,3,"))
		r.write("more.csv", lines("id,qty,more", "4,4,x"))
		r.write("new.csv", lines("id", "1"))
		r.load("t.csv").exits(unfinished).says("rowdock init --print")

		remedies := r.loadWithRemedies(counts{Written: 2, Rejected: 1}, "t.csv") +
			r.loadWithRemedies(counts{Written: 2}, "changes.csv", "--table", "t", "--op-field", "op") +
			r.loadWithRemedies(counts{Written: 1}, "more.csv", "--table", "t", "--extra", "add") +
			r.loadWithRemedies(counts{Written: 1}, "new.csv", "--dry-run") +
			r.loadWithRemedies(counts{Written: 1}, "new.csv")
		r.wantRows("SELECT id, qty FROM t ORDER BY id", "1|5", "4|4")
		if r.wantRejects(3); strings.Contains(remedies, " ALL ") {
			t.Errorf("more was asked for than is needed:\n%s", remedies)
		}
	})
}

func TestInit(t *testing.T) {
	for name, administer := range map[string]func(r *rig, role, books string){
		"by printed SQL": func(r *rig, _, books string) {
			sql := r.run("init", "--print", "--table", "t", "--ledger-schema", books).exits(clean).stdout
			_, err := r.db.SQL.Exec(sql + sql)
			must(r.t, err)
		},
		"directly": func(r *rig, role, books string) {
			for range 2 {
				r.run("init", "--db", r.db.URL, "--role", role, "--table", "t", "--ledger-schema", books).exits(clean)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachServer(t, func(_ *testing.T, r *rig) {
				r.exec(orders)
				books := r.db.SpareSchema()
				administer(r, r.becomeStranger(), books)

				r.loadFile("t.csv", lateDuplicate, "--ledger-schema", books).finishes(counts{Written: 21, Rejected: 1})
				r.load("t.csv", "--ledger-schema", books).alreadyLoaded()
				r.run("rejects", "list", "--table", "t", "--ledger-schema", books).exits(clean).prints("duplicate key")
				r.wantRows("SELECT line FROM "+books+".rowdock_rejects", "22")
				r.wantTables("parents", "t")
			})
		})
	}
}

func TestLedgerSchemaIsMadeOnFirstUse(t *testing.T) {
	eachServer(t, func(_ *testing.T, r *rig) {
		args := []string{"t.csv", "--ledger-schema", r.db.SpareSchema()}
		r.write("t.csv", abc)
		r.load(append(args, "--dry-run")...).writes(3)
		r.load(args...).writes(3)
		r.load(args...).alreadyLoaded()
		r.exec("DROP TABLE t")
		r.load(args...).writes(3)
		r.wantTables("t")
	})
}

// The pool has two connections, and each load would like three.
func TestTwoLoadsShareAPooler(t *testing.T) {
	r := postgresRig(t)
	r.exec(notes + "CREATE TABLE u (id integer PRIMARY KEY, note text)")
	r.becomeRole()
	r.run("init", "--db", r.db.URL).exits(clean)
	r.pool()
	r.write("t.csv", "id,note\n"+numbered(1, 500, "#,a")+"1,again\n")
	first, second := r.startLoad("t.csv", "--batch-size", "100"), r.startLoad("t.csv", "--batch-size", "100", "--table", "u")
	first.wait().writes(501)
	second.wait().finishes(counts{Written: 500, Rejected: 1})
	r.wantRows("SELECT (SELECT count(*) FROM t), count(*), max(note) FROM u", "501|500|a")
}

// wantTables checks the names of all tables, but for those that restrict has made.
func (r *rig) wantTables(want ...string) {
	r.t.Helper()
	got := slices.DeleteFunc(r.rows(r.dialect.tables), func(name string) bool { return access != "" && strings.HasPrefix(name, "rowdock_") })
	must(r.t, differ("tables", got, want))
}
