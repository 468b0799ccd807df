package e2e

import "testing"

const family = `
documents:
  t: {children: {kids: {}}}
sources:
  berlin: {timezone: Europe/Berlin}
`

func familyRig(t *testing.T) *rig {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id integer PRIMARY KEY); CREATE TABLE kids (parent integer REFERENCES t, born timestamptz)")
	return r
}

func TestChildrenAreReadInTheirOwnRecordsZone(t *testing.T) {
	r := familyRig(t)
	s := r.serve(family)
	s.post(`{"id":1,"kids":[{"born":"2025-01-01 12:00"}]}`, from("berlin")...).wrote(1)
	upload := s.upload("t.jsonl", `{"id":9}`)
	s.get(upload + "/preview?timezone=Asia/Tokyo").is(200)
	s.post(`{"id":2,"kids":[{"born":"2025-01-01 12:00"}]}`).wrote(1)
	r.wantRows("SELECT parent, born || '' FROM kids ORDER BY 1", "1|2025-01-01 11:00:00Z", "2|2025-01-01 12:00:00Z")
}

func TestExtraReachesChildrenInARetry(t *testing.T) {
	r := familyRig(t)
	r.write("rowdock.yaml", family)
	r.loadFile("t.jsonl", `{"id":1,"kids":[{"name":"a"}]}`, "--document", "t").finishes(counts{Rejected: 1})
	r.run("rejects", "retry", "--extra", "ignore").exits(clean)
	r.wantRows("SELECT parent FROM kids", "1")
}
