// Package demo gives a server something to show: a few tables, and traffic of which some is bad.
package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/store"
)

//go:embed schema.sql
var schema string

// CreateTables makes the demo's tables in an empty SQLite database.
func CreateTables(ctx context.Context, db store.Beginner) error {
	return store.Transact(ctx, db, func(tx store.Tx) error {
		for statement := range strings.SplitSeq(schema, "\n\n") {
			if _, err := tx.Query(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// Traffic is the demo's client of a server.
type Traffic struct{ URL, Token string }

// Run loads a file, and then posts records until ctx ends. What a closed source refuses is not sent again.
func (t Traffic) Run(ctx context.Context) {
	var upload struct{ ID string }
	if json.Unmarshal(t.post(ctx, "/v1/uploads?file=catalogue.csv", sender{}, catalogue()), &upload) == nil {
		t.post(ctx, "/v1/uploads/"+upload.ID+"/load?key=sku", sender{}, "")
	}
	ticker := time.NewTicker(time.Second / 3)
	defer ticker.Stop()
	sent := make([]int, len(senders))
	for round := 0.0; ; round++ {
		for i, s := range senders {
			body, swell := s.header, 1+math.Sin(round/(9+4*float64(i))+float64(i))/2
			for range int(s.usual*swell*(0.7+0.6*rand.Float64())) + 1 {
				sent[i]++
				body += s.record(sent[i], time.Now().UTC()) + "\n"
			}
			t.post(ctx, "/v1/documents/"+s.table, s, body)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// post returns the answer, if there is one. The console shows what went wrong.
func (t Traffic) post(ctx context.Context, path string, from sender, body string) (answer []byte) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL+path, strings.NewReader(body))
	if err != nil {
		return nil
	}
	request.Header = http.Header{"Authorization": {"Bearer " + t.Token}, "Rowdock-Source": {from.source}, "Content-Type": {from.contentType}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(response.Body)
	return answer
}
