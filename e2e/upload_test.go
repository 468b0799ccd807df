package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
)

// upload returns the path of a file that the server keeps.
func (s *server) upload(name, content string) string {
	s.rig.t.Helper()
	return "/v1/uploads/" + s.call("POST", "/v1/uploads?file="+name, content).is(200).at("id")
}

// awaitUpload waits for the end of the newest upload's load.
func (s *server) awaitUpload(status string, phrases ...string) {
	s.rig.t.Helper()
	await(s.rig.t, "the upload's load", func() bool { return s.get("/v1/uploads").at("uploads.0.status") != "loading" })
	s.get("/v1/uploads").is(200, append(phrases, `"status":"`+status+`"`)...)
}

func TestUploadSharesTheLedgerOfFiles(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id bigint PRIMARY KEY, day date)")
		s := r.serve("")
		const content = "id,day\n1,01/02/2025\n2,31/01/2025\nx,\n"
		path := s.upload("t.csv", content)
		s.get(path+"/preview").is(200, `"records":3`, `"values":["1","2025-02-01"]`, `"line":4,"reason":"id: \"x\"`)
		s.call("POST", path+"/load", "").is(200)
		s.awaitUpload("loaded", `"written":2,"rejected":1`)
		r.wantRows("SELECT * FROM t ORDER BY id", "1|2025-02-01", "2|2025-01-31")
		r.wantRejects(4)
		s.get("/v1/loads").is(200, `"file":"t.csv"`, `"open_rejects":1`)
		r.loadFile("t.csv", content).exits(withRejects).alreadyLoaded()

		s.call("POST", s.upload("t.csv", content+"3,\n")+"/load", "").is(200)
		s.awaitUpload("loaded", `"read":1,"written":1`)
		s.call("POST", s.upload("copy.csv", content)+"/load?document=t", "").is(200)
		s.awaitUpload("failed", "run-key")
		r.wantRows("SELECT count(*) FROM t", "3")
	})
}

func zipOf(t *testing.T, names ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range names {
		file, err := w.Create(name)
		must(t, err)
		_, err = io.WriteString(file, "id\n1\n")
		must(t, err)
	}
	must(t, w.Close())
	return archive.String()
}

func TestUploadGuards(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id bigint); CREATE TABLE u (id bigint); CREATE TABLE private (id bigint)")
	s := r.serve("", "--max-uploads", "1000B")
	s.call("POST", "/v1/uploads?file=a/b.csv", "id\n").is(400, "without its folder")

	large := strings.Repeat("1\n", 300)
	first := s.upload("a.csv", large)
	s.call("POST", "/v1/uploads?file=b.csv", large).is(413, "max_uploads")
	unknownLength, err := http.NewRequest("POST", s.base+"/v1/uploads?file=b.csv", io.MultiReader(strings.NewReader(large)))
	must(t, err)
	unknownLength.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := s.client.Do(unknownLength)
	must(t, err)
	if response.Body.Close(); response.StatusCode != 413 {
		t.Errorf("an upload of unknown length got %s", response.Status)
	}
	s.call("DELETE", first, "").is(200)
	s.get(first + "/preview").is(404)
	s.call("DELETE", s.upload("b.csv", large), "").is(200)

	s.get(s.upload("two.zip", zipOf(t, "a.csv", "b.csv"))+"/preview").is(422, "holds 2 files")
	path := s.upload("one.zip", zipOf(t, "t.csv"))
	s.get(path+"/preview").is(200, `"table":"t"`)
	s.get(path+"/preview?format=parquet").is(422, "one.zip/t.csv")
	s.call("POST", path+"/load?pre_commit=SELECT+1", "").is(400, "no setting")
	s.call("POST", path+"/load?op=merge", "").is(400, "upsert")
	s.call("POST", path+"/load?document=rowdock_loads", "").is(422, "Rowdock's own")
	s.setMode("SYSTEM", "CLOSED_DEFER")
	s.call("POST", path+"/load", "").is(409, "OPEN")
	s.setMode("SYSTEM", "OPEN")
	s.stop()

	s = r.serve("documents: {t: {}, u: {}}")
	path = s.upload("private.csv", "id\n1\n")
	s.call("POST", path+"/load", "").is(422, "several document types")
	s.call("POST", path+"/load?document=private", "").is(422, "no document type")
	r.wantRows("SELECT id FROM t UNION ALL SELECT id FROM u UNION ALL SELECT id FROM private")
}

func TestClosingStopsAnUploadWhichThenResumes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "postgres")
	r.exec("CREATE TABLE t (id bigint PRIMARY KEY)")
	s := r.serve("batch_size: 10")
	blocker, err := r.db.SQL.Begin()
	must(t, err)
	defer blocker.Rollback() //nolint:errcheck // it has ended unless the test failed
	_, err = blocker.Exec("INSERT INTO t VALUES (15)")
	must(t, err)

	path := s.upload("t.csv", "id\n"+numbered(1, 30, "#"))
	s.call("POST", path+"/load", "").is(200)
	await(t, "the first commit", func() bool { return s.get("/v1/uploads").at("uploads.0.written") == "10" })
	s.call("POST", path+"/load", "").is(409, "already")
	s.get("/v1/loads/unfinished").is(200, `"file":"t.csv"`, `"written":10`)
	s.setMode("SYSTEM", "CLOSED_ERROR")
	s.get("/v1/uploads").is(200, `"status":"failed"`, "reopen")

	must(t, blocker.Rollback())
	s.setMode("SYSTEM", "OPEN")
	s.call("POST", path+"/load", "").is(200)
	s.awaitUpload("loaded", `"written":30,"rejected":0`)
	r.wantRows("SELECT count(*), sum(id) FROM t", "30|465")
	s.get("/v1/loads/unfinished").is(200, `"loads":[]`)
}
