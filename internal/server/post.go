package server

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/service"
	"github.com/rowdock/rowdock/internal/webhook"
)

var errKeyReused = keyReused.with("this Idempotency-Key has been used with another body or type, and nothing was written; give each document its own")

func (s *Server) post(c *call) error {
	typeName := c.request.PathValue("type")
	messages, err := c.messages(typeName)
	if err != nil {
		return err
	}
	disposition := service.Committed
	if len(messages) > 0 {
		if disposition, err = s.Post(c.request.Context(), c.source, typeName, messages); err != nil {
			return err
		}
	}
	switch disposition {
	case service.Deferred:
		return c.answer(http.StatusOK, jsonType, []byte(`{"deferred":true}`+"\n"))
	case service.Discarded:
		return c.answer(http.StatusOK, jsonType, []byte(`{"discarded":true}`+"\n"))
	}
	return c.report(messages)
}

// messages reads a request as one message, or as one for each event of a batch.
func (c *call) messages(typeName string) ([]*message.Message, error) {
	header := c.request.Header
	body, err := c.rawBody()
	var delivery string
	if err == nil && c.source == nil {
		delivery, err = c.verify(body)
	}
	if err == nil {
		body, err = c.expand(body)
	}
	if err != nil {
		return nil, err
	}
	m := &message.Message{Content: message.Content{Body: body}}
	m.ReceivedAt, m.Header = c.began, header
	if isEvent(header) {
		return c.events(m, typeName)
	}
	if form, ok := bytes.CutPrefix(body, []byte("payload=")); ok && c.source.Webhook != nil && c.source.Webhook.Scheme == webhook.GitHub {
		if payload, err := url.QueryUnescape(string(form)); err == nil {
			m.Body = []byte(payload)
		}
	}
	if len(body) == 0 {
		return nil, badRequest.with("the body is empty; send one record or many")
	}
	if m.Format, m.Encoding, err = format.OfMediaType(header.Get("Content-Type")); err != nil {
		return nil, unsupported.with("Content-Type: %v", err)
	}

	if delivery != "" { // a sender may tell several types of one event
		m.ID, m.Position = "delivery "+typeName+" "+delivery, "delivery "+delivery
	} else if keys := header["Idempotency-Key"]; keys != nil {
		key, err := idempotencyKey(keys)
		if err != nil {
			return nil, err
		}
		m.ID = "key " + key
		m.Position, m.Fingerprint = m.ID, int64(xxh3.HashSeed(body, xxh3.HashString(typeName))|1)
	}
	return []*message.Message{m}, nil
}

const maxKey = 255

var unescapeKey = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// idempotencyKey takes a key in quotes, as the standard has it, and a bare one as the same.
func idempotencyKey(values []string) (string, error) {
	key := values[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = unescapeKey.Replace(key[1 : len(key)-1])
	}
	if len(values) > 1 || key == "" || len(key) > maxKey || !utf8.ValidString(key) {
		return "", badRequest.with("Idempotency-Key: give one, of 1 to %d characters", maxKey)
	}
	return key, nil
}

// report answers with what the commit did.
func (c *call) report(messages []*message.Message) error {
	var total message.Result
	left, repeated := false, len(messages) > 0 && !slices.ContainsFunc(messages, func(m *message.Message) bool { return m.Fate != message.Repeated })
	for _, m := range messages {
		if m.Fate == message.Conflict {
			return errKeyReused
		}
		if left = left || m.Fate == message.Left; m.Fate == message.Repeated && !repeated { // one event of a batch
			m.SkipAll()
		}
		total.Add(m.Counts)
		total.Rejects = append(total.Rejects, m.Rejects[:min(len(m.Rejects), message.MaxRejects-len(total.Rejects))]...)
	}
	if repeated {
		c.Header().Set("Idempotent-Replayed", "true")
	}

	status := http.StatusOK
	var p *problem
	switch {
	case total.Rejected == 0:
	case left:
		p = rejected.with("%s; nothing was written or kept, so mend the body and send it again", total.Rejects[0].Message)
	case total.Rejected == total.Read && c.source.Webhook == nil: // a webhook would be sent again for days
		p = rejected.with("%s; each record is kept as a reject, and none was written", total.Rejects[0].Message)
	default:
		status = http.StatusMultiStatus
	}
	if p != nil {
		p.Result = new(total)
		return p
	}
	return c.answer(status, jsonType, append(total.AppendJSON(make([]byte, 0, 96)), '\n'))
}
