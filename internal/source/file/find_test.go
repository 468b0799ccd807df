package file

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
)

const packedCSV = "id\n1\n2\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pack[W io.WriteCloser](t *testing.T, open func(io.Writer) (W, error)) string {
	var out bytes.Buffer
	w, err := open(&out)
	check(t, err)
	_, err = io.WriteString(w, packedCSV)
	check(t, errors.Join(err, w.Close()))
	return out.String()
}

func zipOf(t *testing.T, names ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range names {
		w, err := archive.Create(name)
		check(t, err)
		_, err = io.WriteString(w, packedCSV)
		check(t, err)
	}
	check(t, archive.Close())
	return out.String()
}

func put(t *testing.T, path, content string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

// readAll returns each input's path and records, and checks that a second pass gives the same.
func readAll(t *testing.T, argument string) (all []string, err error) {
	inputs, _, err := Find(t.Context(), argument, format.Options{})
	for _, in := range inputs {
		var passes [2]string
		for i := 0; i < len(passes) && err == nil; i++ {
			passes[i], err = readPass(t, in)
		}
		if in.Close(); err == nil && passes[0] != passes[1] {
			t.Errorf("%s: the passes differ: %q", in.Path, passes)
		}
		all = append(all, filepath.ToSlash(in.Path)+passes[0])
	}
	return all, err
}

func readPass(t *testing.T, in *Input) (raws string, err error) {
	reader, err := in.Records(t.Context(), format.Options{MaxRecordSize: 1 << 20})
	for b := new(record.Batch); err == nil; {
		if err = reader.Read(b, record.Limit{Records: 1}); err == nil {
			raws += " " + string(b.Raw(0))
		}
	}
	if err == io.EOF {
		err = nil
	}
	return raws, err
}

func TestArchivesAreReadWholeOrFail(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"t.csv.gz":  pack(t, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriter(w), nil }),
		"t.csv.zst": pack(t, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }),
		"t.CSV.XZ":  pack(t, xz.NewWriter),
		"t.csv.bz2": "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x6a\xc3\x60\x20\x00\x00\x03\x49\x00\x00\x10\x30\x00\x04\x20\x20\x00\x30\xcd\x00\xc3\x41\x41\x69\xc5\xdc\x91\x4e\x14\x24\x1a\xb0\xd8\x08\x00",
		"t.zip":     zipOf(t, "t.txt"),
	} {
		put(t, name, content)
		if got, err := readAll(t, name); err != nil || len(got) != 1 || !strings.HasSuffix(got[0], " 1 2") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		for size := range len(content) {
			put(t, name, content[:size])
			if got, err := readAll(t, name); !strings.Contains(fmt.Sprint(err), "cut off") {
				t.Errorf("%s cut to %d of %d bytes: got %q, %v", name, size, len(content), got, err)
			}
		}
	}
}

func TestFoldersAndGlobs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/b.csv", "in/a.csv", "in/old/c.csv", "in/README", "in/.hidden.csv", "in/.git/d.csv", "odd[1].csv"} {
		put(t, name, packedCSV)
	}
	put(t, "in/z.zip", zipOf(t, "y.csv", "__MACOSX/._y.csv", "./x/x.csv", "notes.pdf"))
	for argument, want := range map[string][]string{
		"in":           {"in/a.csv", "in/b.csv", "in/old/c.csv", "in/z.zip/./x/x.csv", "in/z.zip/y.csv"},
		"in/*.csv":     {"in/a.csv", "in/b.csv"},
		"in/**/[ac].*": {"in/a.csv", "in/old/c.csv"},
		"odd[1].csv":   {"odd[1].csv"},
	} {
		got, err := readAll(t, argument)
		if err != nil || !slices.EqualFunc(got, want, func(g, w string) bool { return g == w+" 1 2" }) {
			t.Errorf("%s: got %q, %v; want %q", argument, got, err, want)
		}
	}
	for _, argument := range []string{"in/*.xml", "missing.csv", t.TempDir()} {
		if _, err := readAll(t, argument); !errors.Is(err, ErrNothing) {
			t.Errorf("%s: got %v", argument, err)
		}
	}
}

func TestURLs(t *testing.T) {
	archive := zipOf(t, "a.csv")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := packedCSV
		switch r.URL.Path {
		case "/cut.csv":
			w.Header().Set("Content-Length", "100")
		case "/gone.csv":
			w.WriteHeader(http.StatusNotFound)
		case "/page.csv":
			body = "<!DOCTYPE html><p>Sign in"
		case "/export":
			body = archive
		}
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/t.csv": "/t.csv 1 2", "/export": "/export/a.csv 1 2", "/cut.csv": "unexpected EOF", "/gone.csv": "404", "/page.csv": "web page",
	} {
		got := fmt.Sprint(readAll(t, server.URL+path+"?token=secret"))
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %s, want %q", path, got, want)
		}
	}
}
