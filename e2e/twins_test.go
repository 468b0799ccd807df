package e2e

import "testing"

// A path takes _id for id where there is nothing better. Beside id, it is a field like any other.
func TestTwinOfAPathIsNotDroppedSilently(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (a integer)")
		r.loadFile("t.csv", lines("_id,id", "9,1"), "--map", "a=id").says(`"_id" has no column`)
		r.loadFile("t.jsonl", lines(`{"_id":9,"id":1}`, `{"_id":2}`, `{"id":3}`), "--map", "a=id").says(`"_id" has no column`)
		r.wantRejects(1)
		r.loadFile("t.csv", lines("_id,id", "9,4"), "--map", "a=id", "--extra", "ignore").writes(1)
		r.wantRows("SELECT a FROM t ORDER BY a", "2", "3", "4")

		r.write("u.csv", lines("_id,id", "9,1"))
		r.load("u.csv", "--map", "a=id").writes(1)
		r.wantRows("SELECT * FROM u", "9|1")
	})
}
