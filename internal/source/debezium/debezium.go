// Package debezium takes the rows out of Debezium's change events, as Kafka
// Connect's JSON converter spells them, with or without schemas.
package debezium

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind is what an event does.
type Kind uint8

// The kinds.
const (
	Nothing Kind = iota
	Put
	Delete
	Truncate
)

// Change is an event's kind, and the row of a Put or a Delete as a JSON object.
type Change struct {
	Kind Kind
	Row  []byte
}

// Undecodable is the error of a type that Rowdock does not know, which is no fault of one event.
type Undecodable struct{ Field, Type string }

func (u Undecodable) Error() string {
	return fmt.Sprintf("%s has the type %s, which Rowdock cannot decode; have the connector leave it out or send it as text", u.Field, u.Type)
}

// Decoder remembers the last schema, which most events repeat. Its zero value is ready.
type Decoder struct {
	spelled []byte
	schema  *schema
}

type event struct {
	Schema  jsontext.Value `json:"schema"`
	Payload jsontext.Value `json:"payload"`

	Op     string         `json:"op"`
	Before jsontext.Value `json:"before"`
	After  jsontext.Value `json:"after"`
}

var errNoEvent = errors.New("it is not a Debezium change event, which has op and before or after")

// Decode reads an event.
func (d *Decoder) Decode(body []byte) (change Change, err error) {
	var e event
	if string(body) == "null" { // a tombstone, as a converter spells it
		return change, nil
	} else if err := json.Unmarshal(body, &e); err != nil {
		return change, fmt.Errorf("%w: %w", errNoEvent, err)
	}
	whole, err := d.schemaOf(e.Schema)
	if err == nil && e.Payload != nil {
		if null(e.Payload) {
			return change, nil
		}
		err = json.Unmarshal(e.Payload, &e)
	}
	row, name := e.After, "after"
	switch {
	case err != nil:
		return change, fmt.Errorf("%w: %w", errNoEvent, err)
	case e.Op == "c" || e.Op == "r" || e.Op == "u":
		change.Kind = Put
	case e.Op == "d":
		change.Kind, row, name = Delete, e.Before, "before"
	case e.Op == "t":
		return Change{Kind: Truncate}, nil
	case e.Op == "m": // a message in the log, which changes no row
		return change, nil
	default:
		return change, errNoEvent
	}
	if row.Kind() != '{' {
		return change, fmt.Errorf("its op is %q, but %s holds no row", e.Op, name)
	}
	change.Row, err = whole.field(name).appendStruct(nil, row)
	return change, err
}

// Key reads a message's key, which is a JSON object.
func (d *Decoder) Key(key []byte) ([]byte, error) {
	var wrapped struct {
		Schema  *schema        `json:"schema"`
		Payload jsontext.Value `json:"payload"`
	}
	if json.Unmarshal(key, &wrapped) != nil || wrapped.Schema == nil || wrapped.Payload.Kind() != '{' {
		return key, nil
	}
	return wrapped.Schema.appendStruct(nil, wrapped.Payload)
}

func null(v []byte) bool { return len(v) == 0 || string(v) == "null" }

func (d *Decoder) schemaOf(spelled []byte) (*schema, error) {
	if null(spelled) {
		return nil, nil
	} else if !bytes.Equal(spelled, d.spelled) {
		s := &schema{}
		if err := json.Unmarshal(spelled, s); err != nil {
			return nil, err
		}
		d.spelled, d.schema = spelled, s
	}
	return d.schema, nil
}

// schema is Kafka Connect's. A nil one leaves values as they are.
type schema struct {
	Type       string            `json:"type"`
	Name       string            `json:"name"`
	Field      string            `json:"field"`
	Parameters map[string]string `json:"parameters"`
	Fields     []*schema         `json:"fields"`
	Items      *schema           `json:"items"`
}

func (s *schema) field(name string) *schema {
	if s != nil {
		if i := slices.IndexFunc(s.Fields, func(f *schema) bool { return f != nil && f.Field == name }); i >= 0 {
			return s.Fields[i]
		}
	}
	return nil
}

// appendStruct appends an object with its members decoded, and without those that the log did not have.
func (s *schema) appendStruct(dst []byte, object jsontext.Value) ([]byte, error) {
	dst = append(dst, '{')
	err := each(object, func(name string, v jsontext.Value) (err error) {
		if unavailable(v) {
			return nil
		}
		dst = append(appendString(separate(dst), name), ':')
		if dst, err = s.field(name).append(dst, v); err == nil {
			return nil
		} else if u, ok := errors.AsType[Undecodable](err); ok {
			return Undecodable{name, u.Type}
		}
		return fmt.Errorf("%s: %w", name, err)
	})
	return append(dst, '}'), err
}

func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

func appendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // it comes from valid JSON, or from a number
	return dst
}

// each walks the members of an object, or the items of a list.
func each(v jsontext.Value, do func(name string, v jsontext.Value) error) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(v))
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' && d.PeekKind() != ']' {
		var name string
		if v.Kind() == '{' {
			token, err := d.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		var member jsontext.Value
		if member, err = d.ReadValue(); err == nil {
			err = do(name, member)
		}
	}
	return err
}
