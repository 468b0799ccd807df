// Package console is the operator's web page: static files that use the public API alone.
package console

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed web
var web embed.FS

// policy lets the page load only its own files, and makes turning text into markup an error.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// types are fixed here, since a host's own table may be wrong.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// File returns one of the files, or without a name the page, and sets the headers to send with it.
func File(name string, header http.Header) (content []byte, found bool) {
	name = cmp.Or(name, "index.html")
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		return nil, false
	}
	header.Set("Content-Type", types[path.Ext(name)])
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache") // so that an upgrade never mixes old files with new
	return content, true
}
