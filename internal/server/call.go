package server

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/rowdock/rowdock/internal/config"
)

// call is one request on its way to its answer.
type call struct {
	*Server
	http.ResponseWriter
	request *http.Request
	config  *config.File
	began   time.Time

	source               *config.Source // nil for the admin, unless it posts
	isAdmin              bool
	held, heldUnverified int // of the memory for bodies
	status               int
}

// Header values that every answer shares.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
)

// answer sends a whole answer.
func (c *call) answer(status int, contentType []string, body []byte) error {
	const sniffed = 2048 // above which net/http would not give the length itself
	header := c.Header()
	if header["Content-Type"] = contentType; len(body) > sniffed {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	c.status = status
	c.WriteHeader(status)
	_ = c.send(body) // a client that has gone needs no word of that
	return nil
}

// send writes as long as the client keeps reading.
func (c *call) send(body []byte) error {
	for part := range slices.Chunk(body, 256<<10) {
		_ = http.NewResponseController(c.ResponseWriter).SetWriteDeadline(time.Now().Add(c.config.ClientTimeout)) // net/http's writers all can
		if _, err := c.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// ok answers with a value as JSON.
func ok[T any](c *call, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.answer(http.StatusOK, jsonType, append(body, '\n'))
}

// decode reads a request's JSON. A misspelt name is a mistake, since it would widen what an operation selects.
func decode[T any](c *call) (value T, err error) {
	body, err := c.body()
	if err != nil {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, badRequest.with("the body is not the JSON object that /openapi.json describes: %v", err)
	}
	return value, nil
}

// params returns the query's parameters. One that cannot be read is not dropped, since that would drop a filter.
func (c *call) params() (url.Values, error) {
	params, err := url.ParseQuery(c.request.URL.RawQuery)
	if err != nil {
		return nil, badRequest.with("the query cannot be read: %v; percent-encode its values", err)
	}
	return params, nil
}
