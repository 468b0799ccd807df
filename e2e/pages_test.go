package e2e

import "testing"

// pages follows the cursor through a table t, one document at a time, and returns a field of each.
func (s *server) pages(field string) (values []string) {
	for next := ""; next != "" || values == nil; {
		page := s.get("/v1/documents/t?limit=1&cursor=" + next).is(200)
		next, values = page.at("next"), append(values, page.at("documents.0."+field))
	}
	return values
}

func TestPagesByAKeyOfThreeColumns(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (a integer, b varchar(3), c integer, n integer, PRIMARY KEY (a, b, c))")
		r.exec("INSERT INTO t VALUES (2, 'a', 1, 5), (1, 'b', 1, 3), (1, 'a', 10, 2), (1, 'a', 9, 1), (1, 'b', 2, 4)")
		must(t, differ("pages", r.serve("").pages("n"), []string{"1", "2", "3", "4", "5"}))
	})
}

func TestPagesByAMySQLEnum(t *testing.T) {
	r := mysqlRig(t)
	r.exec("CREATE TABLE t (id integer, size enum('small', 'medium', 'large'), PRIMARY KEY (id, size))")
	r.exec("INSERT INTO t VALUES (1, 'large'), (1, 'medium'), (1, 'small'), (2, 'medium')")
	must(t, differ("pages", r.serve("").pages("size"), []string{"small", "medium", "large", "medium"}))
}
