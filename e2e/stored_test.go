package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// restore lays out what an earlier Rowdock stored: a ledger with its table, and a
// state folder. The files in testdata are dumps of those, and must never change.
func restore(t *testing.T, format, moreForTheQueue string) *rig {
	r := newRig(t, "sqlite")
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join("testdata", format, name))
		must(t, err)
		return string(text)
	}
	r.db.Exec(read("database.sql"))
	r.write("finished.csv", read("finished.csv"))
	r.write("rowdock.yaml", read("rowdock.yaml"))
	r.write("state/modes.json", read("modes.json"))
	queue, err := sqlite3.Open(filepath.Join(r.dir, "state", "deferred.db"))
	must(t, err)
	must(t, errors.Join(queue.Exec(read("deferred.sql")+moreForTheQueue), queue.Close()))
	return r
}

func TestFormat1Opens(t *testing.T) {
	t.Parallel()
	r := restore(t, "format1", "")
	r.load("finished.csv", "--table", "t").alreadyLoaded()
	r.loadFile("stopped.csv", "id,qty\n3,3\n4,4\n").finishes(counts{Written: 2})

	// Its rejects are read as their file or request was.
	r.exec("PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'qty > 0', 'qty <> 0') WHERE name = 't'")
	r.run("rejects", "retry").exits(clean).says("2 written")

	s := r.serve("")
	s.subscribe("0").want(`insert shop {"id":5,"qty":5,"note":"sent"}`, `insert shop {"id":7,"qty":7,"note":"sent"}`)
	s.post(`{"id":8,"qty":8}`, from("shop", "Idempotency-Key", "waiting")...).is(200, "deferred")
	s.setMode("shop", "OPEN")
	s.awaitStat("sources.shop.queued", "0")
	s.post(`[{"id":5,"qty":5},{"id":6,"qty":-6}]`, from("shop", "Idempotency-Key", "k")...).counted(207, counts{Written: 1, Rejected: 1})
	r.wantRows("SELECT id, qty, note FROM t ORDER BY id", "1|1|NULL", "2|-2|NULL", "3|3|NULL", "4|4|NULL", "5|5|sent", "6|-6|sent", "7|7|sent", "8|8|sent")
}

func TestNewerFormatsAreRefused(t *testing.T) {
	t.Parallel()
	r := restore(t, "format1", "PRAGMA user_version = 1000")
	r.beside("serve", "--listen", "127.0.0.1:0").exits(unfinished).says("format 1000", "upgrade Rowdock")
	r.exec("UPDATE rowdock_format SET version = 1000")
	r.run("serve", "--listen", "127.0.0.1:0", "--state", "new").exits(unfinished).says("format 1000", "upgrade Rowdock")
	r.loadFile("t.csv", "id\n9\n").exits(unfinished).says("format 1000", "upgrade Rowdock")
}
