package e2e

import (
	"net/url"
	"testing"

	"github.com/rowdock/rowdock/internal/testdb"
)

// BenchmarkMillionRejects times the requests of the console's screens. The rarest cause comes last, where a scan would find it last.
func BenchmarkMillionRejects(b *testing.B) {
	content := "id,name,qty\n" + numbered(1, 900_000, "#,Hose clamp number #,many") + numbered(1, 99_999, "x#,Hose clamp number #,1") + "1,a,b,c\n"
	for _, kind := range testdb.Kinds() {
		b.Run(kind, func(b *testing.B) {
			r := newRig(b, kind)
			r.exec("CREATE TABLE t (id bigint, name text, qty bigint)")
			r.loadFile("t.csv", content, "--max-rejects", "unlimited").exits(clean)
			s := r.serve("")
			page := func(cause string) string { return "/v1/rejects?limit=50&load=1&cause=" + url.QueryEscape(cause) }
			for _, request := range []struct{ name, path, want string }{
				{"groups", "/v1/rejects/groups", `"count":900000`},
				{"first page", page("qty is not a whole number"), `"line":51,`},
				{"deep page", page("qty is not a whole number") + "&cursor=800000", `"column":"qty"`},
				{"rarest cause", page("wrong number of fields"), `"raw":"1,a,b,c"`},
				{"one reject", "/v1/rejects/1", `"faulty":true`},
				{"history", "/v1/loads", `"open_rejects":1000000`},
			} {
				b.Run(request.name, func(b *testing.B) {
					for b.Loop() {
						answer, err := s.try("GET", request.path, "")
						must(b, err)
						answer.is(200, request.want)
					}
				})
			}
			b.Run("drop 900000", func(b *testing.B) {
				s.call("POST", "/v1/rejects/drop", `{"load":1,"cause":"qty is not a whole number"}`).is(200)
			})
		})
	}
}
