package e2e

import "testing"

// What is wrong with the database is never a record's fault: the load stops, and goes on once that is mended.
func TestDatabaseFaultsAreNotRejects(t *testing.T) {
	for name, c := range map[string]struct{ schema, repair string }{
		"missing partition": {partitioned + "GRANT ALL ON t TO PUBLIC", "CREATE TABLE high PARTITION OF t DEFAULT"},
		"missing grant":     {notes + "GRANT SELECT ON t TO PUBLIC", "GRANT INSERT ON t TO PUBLIC"},
		"missing grant under row-level security": {
			notes + "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY open ON t USING (true); GRANT SELECT ON t TO PUBLIC",
			"GRANT INSERT ON t TO PUBLIC",
		},
		"exhausted sequence": {
			"CREATE TABLE t (id integer, note text, n integer GENERATED ALWAYS AS IDENTITY (MAXVALUE 7)); GRANT ALL ON t TO PUBLIC",
			"ALTER TABLE t ALTER n SET MAXVALUE 1000",
		},
		"a trigger's missing table": {
			notes + `GRANT ALL ON t TO PUBLIC;
			CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO log VALUES (NEW.id); RETURN NEW; END $$;
			CREATE TRIGGER audit BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION audit()`,
			"CREATE TABLE log (id integer); GRANT ALL ON log TO PUBLIC",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := postgresRig(t)
			r.dropPrivileges()
			r.exec(c.schema)
			r.loadFile("t.csv", "id,note\n"+numbered(1, 12, "#,a"), "--batch-size", "5").exits(unfinished)
			r.wantRejects()

			r.exec(c.repair)
			r.load("t.csv").writes(12)
			r.wantRows("SELECT count(*), count(DISTINCT id) FROM t", "12|12")
		})
	}
}

func TestReadOnlyDatabase(t *testing.T) {
	r := postgresRig(t)
	role := r.dropPrivileges()
	r.exec(notes + "GRANT ALL ON t TO PUBLIC")
	r.loadFile("a.csv", lines("id,note", "0,a")).writes(1)

	r.exec("ALTER ROLE " + role + " SET default_transaction_read_only = on")
	r.write("t.csv", "id,note\n"+numbered(1, 10, "#,a"))
	p := r.startLoad("t.csv").awaitMessage()
	r.exec("ALTER ROLE " + role + " RESET ALL")

	// It may have waited, or it may have stopped.
	p.wait().exits(clean, unfinished).says("read-only")
	r.load("t.csv").finishes(counts{Written: 10})
	r.wantRows("SELECT count(*) FROM t", "11")
}
