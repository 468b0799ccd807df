package message

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/format"
	objects "github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// reading is how a body turned out to be spelled. Bodies share a batch only if theirs are equal.
type reading struct {
	Replay   format.Options
	Elements bool
	Settled  map[string]value.Spelling

	key string // empty for plain JSON
}

func (r *reading) over(settings config.Load) config.Load {
	settings.Semicolons, settings.Elements, settings.Settled = r.Replay.Semicolons(), r.Elements, r.Settled
	return settings
}

func plainJSON(k *kind) reading {
	return reading{Replay: format.Options{Format: format.JSON, MaxRecordSize: k.settings.Reading.MaxRecordSize}}
}

func readingOf(reader *format.Reader, m *Message, k *kind) reading {
	r := reading{Replay: reader.Replay, Elements: reader.Format == format.XML, Settled: m.settled}
	if r.Replay.Format == format.JSONLines && !r.Replay.Cells {
		r.Replay.Format = format.JSON
	}
	if len(r.Settled) == 0 {
		r.Settled = nil
	}
	if key, _ := json.Marshal(r); string(key) != k.plainKey { // as it is for every load
		r.key = string(key)
	}
	return r
}

// body is the start of one message's records.
type body struct {
	reading
	first  *record.Batch
	second record.Batch   // if there is a rest
	rest   *format.Reader // nil if first is all

	objects         objects.Objects
	borrowed, owned record.Batch
}

var bodies = sync.Pool{New: func() any { return &body{} }}

var (
	errEmpty    = errors.New("it is empty")
	errNoFormat = errors.New("it is neither JSON nor XML, nor CSV with a header and a record")
)

// read reads a message. One that cannot be read becomes a single bad record.
func (b *body) read(m *Message, k *kind) {
	b.reading, b.rest = plainJSON(k), nil
	if fault := cmp.Or(m.Fault, m.unreadable); fault != nil {
		b.borrow(m).Add(1, 0, len(m.Body), fault)
	} else if !b.readObject(m, k) {
		if err := b.readAny(m, k); err != nil {
			m.unreadable = unreadable(err)
			b.read(m, k)
		}
	}
}

func unreadable(err error) *record.Fault {
	return record.Unreadable("the body cannot be read", "%v", err)
}

func (b *body) borrow(m *Message) *record.Batch {
	b.first = &b.borrowed
	b.first.Reset()
	b.first.Data = m.Body
	return b.first
}

// readObject takes the usual body, one JSON object, without the buffers that a stream needs.
func (b *body) readObject(m *Message, k *kind) bool {
	o := &k.settings.Reading
	name := cmp.Or(m.Format, o.Format)
	if name != "" && name != format.JSON && name != format.JSONLines || o.Records != "" || cmp.Or(m.Encoding, o.Encoding) != "" ||
		o.Layout.Fields != nil || m.settled != nil || len(m.Body) > min(o.MaxRecordSize, k.limit.Bytes) {
		return false
	}
	const keptNames = 200 // senders repeat theirs, and known ones are read faster
	if len(b.objects.Names()) > keptNames {
		b.objects.Reset()
	}
	batch, end := b.borrow(m), len(bytes.TrimRight(m.Body, "\r\n"))
	if !b.objects.Try(batch, 0, end) {
		return false
	}
	batch.Add(1, 0, end, nil)
	batch.Names = b.objects.Names()
	return true
}

func (b *body) readAny(m *Message, k *kind) error {
	reader, err := open(m, k)
	if err != nil {
		return err
	}
	b.reading, b.first = readingOf(reader, m, k), &b.owned
	if err = reader.Read(b.first, k.limit); err == nil {
		err = reader.Read(&b.second, k.limit)
	} else {
		b.first.Reset()
	}
	if err == nil {
		b.rest = reader
		return nil
	}
	guessed := m.Format == "" && k.settings.Reading.Format == ""
	if reader.Close(); errors.Is(err, io.EOF) && guessed && reader.Format == format.CSV && len(b.first.Records) == 0 {
		return errNoFormat // any line of text would pass for a header
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func open(m *Message, k *kind) (*format.Reader, error) {
	if len(bytes.TrimSpace(m.Body)) == 0 {
		return nil, errEmpty
	}
	options, name := k.settings.Reading, ""
	options.Format, options.Encoding = cmp.Or(m.Format, options.Format), cmp.Or(m.Encoding, options.Encoding)
	options.Message = true
	if options.Format == format.JSON { // which senders also call JSON Lines
		options.Format, name = "", ".json"
	}
	return format.Open(bytes.NewReader(m.Body), name, options)
}

// settle makes the pass by which a body's own values show how they are spelled.
func (c *commit) settle(m *Message, r *route, reading *reading) {
	settings := reading.over(r.settings)
	m.settled = map[string]value.Spelling{}
	reader, err := open(m, r.kind)
	if err != nil {
		return
	}
	defer reader.Close()
	// If they do not, the doubtful records are rejects that name the setting.
	if _, err := settings.Settle(c.ctx, reader, r.table, c.Dialect, 0); err == nil && settings.Settled != nil {
		m.settled = settings.Settled
	}
}
