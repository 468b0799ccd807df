package e2e

import "testing"

const allStock = "SELECT * FROM t ORDER BY id"

func TestRefresh(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(stock)
		r.loadFile("t.csv", lines("id,qty", "2,2", "3,3", "4,-1"), "--refresh", "--batch-size", "1").exits(unfinished)
		r.loadFile("t.csv", lines("id,qty"), "--refresh").exits(unfinished, misuse).says("--allow-empty")
		r.wantRows(allStock, one, two)

		// It always runs, so it undoes whatever was done in between.
		for range 2 {
			r.loadFile("t.csv", lines("id,qty", "2,2", "3,3"), "--refresh").writes(2)
			r.wantRows(allStock, "2|NULL|2|basic", "3|NULL|3|basic")
			r.exec("UPDATE t SET qty = 99")
		}

		r.loadFile("t.csv", lines("id,qty"), "--refresh", "--allow-empty").writes(0)
		r.wantRows(allStock)
	})
}

func TestRefreshWhere(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(stock)
		r.loadFile("t.csv", lines("id,code,qty", "3,b,30"), "--refresh-where", "qty >= 20").writes(1)
		r.wantRows(allStock, one, "3|b|30|basic")
	})
}

func TestRefreshRefusesToCascade(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(stock + "CREATE TABLE reviews (item bigint REFERENCES t ON DELETE CASCADE); INSERT INTO reviews VALUES (1)")
		r.loadFile("t.csv", lines("id,qty", "1,1"), "--refresh").exits(unfinished, misuse).says("reviews")
		r.wantRows("SELECT * FROM reviews", "1")
	})
}

func TestPreCommit(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes + "CREATE TABLE log (n integer CHECK (n <= 4))")
		r.write("t.csv", "id,note\n"+numbered(1, 5, "#,a"))
		args := []string{"t.csv", "--batch-size", "2", "--pre-commit", "INSERT INTO log SELECT count(*) FROM t"}

		// Its error looks like a bad record's, but no record is to blame.
		r.load(args...).exits(unfinished).says("--pre-commit")
		r.wantRows("SELECT DISTINCT n FROM log WHERE n > 0 ORDER BY n", "2", "4")
		r.wantRows("SELECT count(*) FROM t", "4")
		r.wantRejects()

		r.exec("DROP TABLE log; CREATE TABLE log (n integer)")
		r.load(args...).writes(5)
		r.wantRows("SELECT DISTINCT n FROM log", "5")
	})
}

func TestRefreshRefusesTwoFilesForOneTable(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	for _, name := range []string{"t.1.csv", "t.2.csv", "u.csv"} {
		r.write(name, lines("name", name))
	}
	r.load("t.1.csv", "t.2.csv", "--refresh").exits(misuse).says("one file for a table")
	r.load("t.1.csv", "u.csv", "--refresh").exits(clean)
	r.wantRows("SELECT * FROM t UNION ALL SELECT * FROM u", "t.1.csv", "u.csv")
}
