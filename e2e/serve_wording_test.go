package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestASenderIsToldOfKeysRatherThanFlags(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(notes)
	r.serve("").post(`{"id":1,"unit":"kg"}`).is(422, "`extra: add`")
	r.run("rejects", "list").exits(clean).prints("--extra add") // which a retry takes
}

func TestABodyThatExpandsTooFarIsOneReject(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (note text)")
	type row struct {
		Note string `parquet:"note,dict"`
	}
	var body strings.Builder
	must(t, parquet.Write(&body, slices.Repeat([]row{{strings.Repeat("x", 20_000)}}, 6000)))
	s := r.serve("")
	s.post(body.String()).counted(422, counts{Rejected: 1}).is(422, "200 times its size")
	s.post(`{"note":"a"}`).wrote(1)
	r.wantRows("SELECT note FROM t", "a")
}
