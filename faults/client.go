package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// A client calls a server as its admin.
type client struct {
	*scope
	token string
	url   func() *string // nil while it does not listen
}

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32, IdleConnTimeout: 5 * time.Second}}

// errDeclined is in the error of a request that is known to have had no effect.
var errDeclined = errors.New("declined")

// open makes a request. headers are names and values in turn.
func (c client) open(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	url := c.url()
	if url == nil {
		return nil, fmt.Errorf("%w: the server does not listen", errDeclined)
	}
	request, err := http.NewRequestWithContext(ctx, method, *url+path, strings.NewReader(body))
	c.must(err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return web.Do(request)
}

// call gives an error unless the answer comes in time and is final.
func (c client) call(limit time.Duration, method, path, body string, headers ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	response, err := c.open(ctx, method, path, body, headers...)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	// After a kill the port may be another trial's, which knows another token.
	if err == nil && (response.StatusCode >= 500 || response.StatusCode == http.StatusUnauthorized) {
		err = fmt.Errorf("%w: %s %s: %s", errDeclined, method, path, answer)
		if bytes.Contains(answer, []byte("OutcomeUnknown")) {
			err = errors.New(string(answer))
		}
	} else if err == nil && response.StatusCode >= 400 && response.StatusCode != http.StatusUnprocessableEntity {
		c.Fatalf("%s %s: %s", method, path, answer)
	}
	return answer, err
}

// A receipt is the answer to a post.
type receipt struct {
	counts
	Deferred bool
}

// post sends records, under a key if one is given. Unless they are deferred, the answer has to count them rightly.
func (c client) post(limit time.Duration, source string, to target, l lot, key string) (got receipt, err error) {
	headers := []string{"Rowdock-Source", source, "Content-Type", "application/x-ndjson"}
	if key != "" {
		headers = append(headers, "Idempotency-Key", key)
	}
	answer, err := c.call(limit, "POST", "/v1/documents/"+to.table, l.lines(record.json), headers...)
	if err == nil && (json.Unmarshal(answer, &got) != nil || !got.Deferred && got.counts != l.counts()) {
		c.Fatalf("%s, with %+v, was answered %s", l.name(), l.counts(), answer)
	}
	return got, err
}

func (c client) setMode(limit time.Duration, source, mode string) error {
	_, err := c.call(limit, "PUT", "/v1/modes/"+source, `{"mode":"`+mode+`"}`)
	return err
}

// A standing is what a server says of a source.
type standing struct {
	Queued    int
	LastError struct {
		Error   string
		Ongoing bool
	} `json:"last_error"`
}

func (c client) standing(source string) (standing, error) {
	var stats struct{ Sources map[string]standing }
	answer, err := c.call(senderPatience, "GET", "/v1/stats", "")
	if err == nil {
		err = json.Unmarshal(answer, &stats)
	}
	return stats.Sources[source], err
}
