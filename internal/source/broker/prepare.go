package broker

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/source/debezium"
)

// Preparer returns what makes a source's deliveries ready to be written.
func Preparer(s *config.Source) func(*Delivery) {
	p := preparer{Source: s, reading: s.Settings(s.Types[0]).Reading}
	return p.prepare
}

type preparer struct {
	*config.Source
	reading format.Options
	changes debezium.Decoder
}

func (p *preparer) prepare(d *Delivery) {
	if d.Types = p.Types; d.Void || d.Fault != nil {
		return
	}
	if p.Mirrors() {
		d.Header.Del(config.OpHeader)
	}
	var err error
	if d.Tombstone {
		err = p.tombstone(d)
	} else if err = p.chooseFormat(d); err == nil && p.Envelope == config.EnvelopeDebezium {
		err = p.unwrap(d)
	}
	if _, undecodable := errors.AsType[debezium.Undecodable](err); undecodable {
		d.Halt = Stopf("%s: %w", d.Position, err)
	} else if err != nil {
		d.Fault = record.Unreadable("the body cannot be read", "%v", err)
	}
}

var laterFormats = regexp.MustCompile(`(?i)avro|protobuf`)

// framed reports whether a body starts as those of a Schema Registry do: a zero, and a small id in four bytes.
func framed(body []byte) bool { return len(body) >= 5 && body[0] == 0 && body[1] == 0 }

func (p *preparer) chooseFormat(d *Delivery) (err error) {
	switch {
	case p.reading.Format == format.Fixed || p.reading.Encoding != "":
	case framed(d.Body):
		return errors.New("it starts with a Schema Registry's header, and Rowdock does not read Avro or Protobuf yet; have it sent as plain JSON")
	case d.ContentType != "" && p.reading.Format == "":
		if d.Format, d.Encoding, err = format.OfMediaType(d.ContentType); err != nil && laterFormats.MatchString(d.ContentType) {
			return fmt.Errorf("it is %s, and Rowdock does not read Avro or Protobuf yet; have it sent as JSON", record.Quote([]byte(d.ContentType)))
		}
	}
	return err
}

func (p *preparer) tombstone(d *Delivery) (err error) {
	switch {
	case p.Tombstones == config.TombstonesSkip, p.Tombstones == "" && p.Envelope == config.EnvelopeDebezium:
		d.Void = true
	case p.Tombstones != config.TombstonesDelete:
		return errors.New("it is a tombstone; say what those do with tombstones: delete or skip")
	case bytes.HasPrefix(d.Key, []byte("{")):
		d.Body, err = p.changes.Key(d.Key)
		d.deletes()
	default: // the document type takes the key as it is
		d.Body = []byte("{}")
		d.deletes()
	}
	return err
}

func (p *preparer) unwrap(d *Delivery) error {
	change, err := p.changes.Decode(d.Body)
	switch {
	case err != nil:
		return err
	case change.Kind == debezium.Truncate && !p.SkipTruncates:
		d.Halt = Stopf("%s: the table that Debezium follows was truncated; do the same here if you want that, "+
			"then move past this message with rowdock position set, or with skip_truncates: true", d.Position)
	case change.Kind == debezium.Delete:
		d.deletes()
	}
	if d.Void = change.Row == nil; !d.Void {
		d.Body, d.Format = change.Row, format.JSON
	}
	return nil
}

func (d *Delivery) deletes() {
	d.Format = format.JSON
	d.AddHeader(config.OpHeader, string(document.Delete))
}

// AddHeader adds a header, under its canonical name.
func (d *Delivery) AddHeader(name, value string) {
	if d.Header == nil {
		d.Header = http.Header{}
	}
	if d.Header.Add(name, value); http.CanonicalHeaderKey(name) == "Content-Type" {
		d.ContentType = cmp.Or(d.ContentType, value)
	}
}
