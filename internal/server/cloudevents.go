package server

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/message"
)

// A CloudEvent's data is its records, and its attributes are the headers that
// they would be in binary mode, so that one mapping serves all three modes.

func hasType(header http.Header, prefix string) bool {
	given := header.Get("Content-Type")
	return len(given) >= len(prefix) && strings.EqualFold(given[:len(prefix)], prefix)
}

const eventType = "application/cloudevents"

func isEvent(header http.Header) bool {
	return header["Ce-Specversion"] != nil || hasType(header, eventType)
}

// event is the members of an event in JSON.
type event map[string]json.RawMessage

// The most events in a batch, and attributes in an event.
const maxEvents, maxAttributes = 10_000, 200

// events reads the events in a request.
func (c *call) events(request *message.Message, typeName string) (messages []*message.Message, err error) {
	events := json.NewDecoder(bytes.NewReader(request.Body))
	switch header := request.Header; {
	case hasType(header, eventType) && !hasType(header, eventType+"+json") && !hasType(header, eventType+"-batch+json"):
		return nil, unsupported.with("Content-Type: CloudEvents are read in binary mode and as JSON")
	case !hasType(header, eventType):
		if err = decodeAttributes(header); err == nil {
			err = completeEvent(request, typeName, header.Get("Content-Type"))
		}
		messages, events = append(messages, request), json.NewDecoder(http.NoBody)
	case !json.Valid(request.Body):
		err = errors.New("the body is not JSON")
	case hasType(header, eventType+"-batch"):
		if open, _ := events.Token(); open != json.Delim('[') {
			err = errors.New("a batch is a list")
		}
	}
	for err == nil && events.More() {
		if len(messages) == maxEvents {
			return nil, tooLarge.with("a batch may have %d events; send it in parts", maxEvents)
		}
		var e event
		m := &message.Message{Content: message.Content{Envelope: request.Envelope, Bound: messages != nil}}
		if messages = append(messages, m); events.Decode(&e) != nil {
			err = fmt.Errorf("event %d is not an object", len(messages))
		} else if err = e.unpack(m, typeName); err != nil {
			err = fmt.Errorf("event %d: %w", len(messages), err)
		} else if err := c.hold(len(m.Body) + 128*(len(m.Header)+8)); err != nil { // about what it takes
			return nil, err
		}
	}
	if err != nil {
		return nil, badRequest.with("not a valid CloudEvent, and nothing was written: %v", err)
	}
	return messages, nil
}

func decodeAttributes(header http.Header) error {
	for name, values := range header {
		if !strings.HasPrefix(name, "Ce-") {
			continue
		}
		text := values[0]
		if unquoted, err := strconv.Unquote(text); err == nil && text[0] == '"' {
			text = unquoted
		}
		text, err := url.PathUnescape(text)
		if values[0] = text; err != nil || !utf8.ValidString(text) {
			return fmt.Errorf("%s is not percent-encoded UTF-8", name)
		}
	}
	return nil
}

// text returns a member as a string, without quotes if it is one.
func (e event) text(name string) (text string) {
	if json.Unmarshal(e[name], &text) != nil {
		return string(e[name])
	}
	return text
}

func (e event) unpack(m *message.Message, typeName string) (err error) {
	if len(e)+len(m.Header) > maxAttributes {
		return fmt.Errorf("it has more than %d attributes and headers", maxAttributes)
	}
	m.Header = maps.Clone(m.Header)
	maps.DeleteFunc(m.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Ce-") })
	for name := range e {
		if text := e.text(name); name != "data" && name != "data_base64" && text != "" {
			m.Header.Set("Ce-"+name, text)
		}
	}
	contentType := cmp.Or(e.text("datacontenttype"), "application/json")
	switch name, _, _ := format.OfMediaType(contentType); {
	case e["data"] != nil && e["data_base64"] != nil:
		return errors.New("it has both data and data_base64")
	case e["data_base64"] != nil:
		if m.Body, err = base64.StdEncoding.DecodeString(e.text("data_base64")); err != nil {
			return fmt.Errorf("data_base64: %w", err)
		}
	case name == format.JSON && string(e["data"]) != "null":
		m.Body = e["data"]
	default: // text in JSON is UTF-8, whatever it was before
		m.Body = []byte(e.text("data"))
		contentType, _, _ = strings.Cut(contentType, ";")
	}
	return completeEvent(m, typeName, contentType)
}

// completeEvent takes a message's id and envelope from its attributes.
func completeEvent(m *message.Message, typeName, contentType string) (err error) {
	source, id := m.Header.Get("Ce-Source"), m.Header.Get("Ce-Id")
	if source == "" || id == "" {
		return errors.New("it needs a source and an id")
	}
	m.ID, m.Position = fmt.Sprintf("event %s %q %q", typeName, source, id), "event "+id+" from "+source
	m.Subject = m.Header.Get("Ce-Subject")
	if text := m.Header.Get("Ce-Time"); text != "" {
		if m.Time, err = time.Parse(time.RFC3339, strings.ToUpper(text)); err != nil {
			return fmt.Errorf("its time %q is not as RFC 3339 has it", text)
		}
	}
	if len(m.Body) == 0 { // its attributes may be all that is wanted
		m.Body, contentType = []byte("{}"), "application/json"
	}
	m.Format, m.Encoding, err = format.OfMediaType(contentType)
	return err
}
