package config

import (
	"cmp"
	"errors"
	"math"
	"path"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
)

// Subscription is what a source has if Rowdock fetches its documents, from a broker or a folder.
type Subscription struct {
	NATS     *NATS
	Kafka    *Kafka
	RabbitMQ *RabbitMQ
	Folder   *Folder

	Documents []string
	Types     []*Document // of those names

	Envelope, Tombstones, Delivery  string
	SkipTruncates, AllowGaps, Reply bool
	TakeoverAfter                   time.Duration
}

// The choices of Envelope, Tombstones and Delivery.
const (
	EnvelopeNone     = "none"
	EnvelopeDebezium = "debezium"
	TombstonesReject = "reject"
	TombstonesSkip   = "skip"
	TombstonesDelete = "delete"
	ExactlyOnce      = "exactly-once"
	AtLeastOnce      = "at-least-once"
)

// DefaultTakeover is how long an instance may be silent before another does its work.
const DefaultTakeover = 10 * time.Second

// subscriptionOptions are those of a source with nats, kafka, rabbitmq or folder.
var subscriptionOptions = []Option[Subscription]{
	{Name: "document", Arg: "TYPES", Help: "the document type; of several, the first whose where fits takes a record",
		Set: names(func(s *Subscription) *[]string { return &s.Documents })},
	{Name: "envelope", Arg: "none|debezium", Default: EnvelopeNone, Help: "what is wrapped around each record",
		Set: oneOf([]string{EnvelopeNone, EnvelopeDebezium}, func(s *Subscription) *string { return &s.Envelope })},
	{Name: "tombstones", Arg: "reject|skip|delete", Help: "what a Kafka message without a value does (default: reject; skip with envelope: debezium)",
		Set: oneOf([]string{TombstonesReject, TombstonesSkip, TombstonesDelete}, func(s *Subscription) *string { return &s.Tombstones })},
	{Name: "skip-truncates", Help: "pass over Debezium's truncate events instead of stopping", Set: onOff(func(s *Subscription) *bool { return &s.SkipTruncates })},
	{Name: "delivery", Arg: "exactly-once|at-least-once", Default: ExactlyOnce, Help: "whether a RabbitMQ message without an id is a reject, or is written and may be doubled",
		Set: oneOf([]string{ExactlyOnce, AtLeastOnce}, func(s *Subscription) *string { return &s.Delivery })},
	{Name: "allow-gaps", Help: "go on, with a warning, when the broker has removed messages before they were read", Set: onOff(func(s *Subscription) *bool { return &s.AllowGaps })},
	{Name: "reply", Help: "tell a NATS or RabbitMQ sender that asks what became of its message", Set: onOff(func(s *Subscription) *bool { return &s.Reply })},
	{Name: "takeover-after", Arg: "TIME", Default: DefaultTakeover.String(), Help: "how long an instance may be silent before another gets its messages",
		Set: parsed(parseWait, func(s *Subscription) *time.Duration { return &s.TakeoverAfter })},
}

// Folder is a watched folder.
type Folder struct {
	Path, Pattern, Marker string
	Settle                time.Duration
}

// folderOptions are the settings under a source's folder.
var folderOptions = []Option[Folder]{
	{Name: "path", Arg: "DIR", Help: "the folder to watch", Set: text(func(f *Folder) *string { return &f.Path })},
	{Name: "pattern", Arg: "GLOB", Default: "*", Help: "take only the files whose names match", Set: parsed(func(text string) (string, error) {
		_, err := path.Match(text, "")
		return text, err
	}, func(f *Folder) *string { return &f.Pattern })},
	{Name: "settle", Arg: "TIME", Default: "5s", Help: "how long a file must stay unchanged to count as complete",
		Set: parsed(ParseDuration, func(f *Folder) *time.Duration { return &f.Settle })},
	{Name: "marker", Arg: "ENDING", Help: "instead, a file is complete once there is another with this added to its name, such as .ok",
		Set: text(func(f *Folder) *string { return &f.Marker })},
}

// Kind names what the source fetches from. It is empty if the source only calls.
func (s *Subscription) Kind() string { return cmp.Or(s.kinds()...) }

func (s *Subscription) kinds() (kinds []string) {
	for kind, given := range map[string]bool{"nats": s.NATS != nil, "kafka": s.Kafka != nil, "rabbitmq": s.RabbitMQ != nil, "folder": s.Folder != nil} {
		if given {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// OpHeader carries the operation of a change that is not the document type's own.
const OpHeader = "Rowdock-Op"

// Mirrors reports whether the messages are changes that another table has had.
func (s *Subscription) Mirrors() bool {
	return s.Envelope == EnvelopeDebezium || s.Tombstones == TombstonesDelete
}

func (s *Subscription) over(l Load) Load {
	if s.Mirrors() {
		l.Mirrors, l.OpField = true, "$header."+OpHeader
	}
	if s.Envelope == EnvelopeDebezium {
		l.Op = document.Upsert
	}
	return l
}

func (f *File) subscriptionKeys(s *Subscription, words lines) keys {
	*s = defaults(subscriptionOptions)
	readers := keysOf(f, subscriptionOptions, s, words)
	readers["nats"] = section(f, natsOptions, &s.NATS, (*NATS).access, "url", "stream")
	readers["kafka"] = section(f, kafkaOptions, &s.Kafka, (*Kafka).access, "brokers", "topic")
	readers["rabbitmq"] = section(f, rabbitMQOptions, &s.RabbitMQ, (*RabbitMQ).access, "url", "queue")
	readers["folder"] = section(f, folderOptions, &s.Folder, nil, "path")
	return readers
}

// completeSubscription finds a source's types, and the settings that its kind cannot honour.
func (f *File) completeSubscription(s *Source, name *yaml.Node) error {
	if s.Documents == nil && s.Kind() != "" && len(f.Documents) == 1 {
		s.Documents = f.Names()
	}
	for _, typeName := range s.Documents {
		s.Types = append(s.Types, cmp.Or(f.Documents[typeName], f.TableType(typeName)))
	}
	if err := s.contradiction(); err != nil {
		return f.mistake(name, "%s: %v", s.Name, err)
	}
	return nil
}

// Leaves reports whether bad messages stay with the broker.
func (s *Source) Leaves() bool {
	return len(s.Types) > 0 && s.Settings(s.Types[0]).OnError == OnErrorLeave
}

func (s *Source) contradiction() error {
	broker := s.Kind() != "" && s.Folder == nil
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{len(s.kinds()) > 1, "give one of nats, kafka, rabbitmq and folder; make a source for each"},
		{s.Kind() == "" && s.Documents != nil, "document is for a source with nats, kafka, rabbitmq or folder; list the types that it may post under write"},
		{s.Kind() != "" && s.Documents == nil, "name the type of its records with document"},
		{s.Kind() != "" && s.Write != nil, "a source either posts or is subscribed to; make one for each"},
		{s.Kafka != nil && s.Leaves(), "Kafka keeps one position for a partition, so it cannot leave a bad message behind; give on_error: reject or stop"},
		{s.Folder != nil && s.Leaves(), "on_error: leave is for messages, which a broker can keep; for files give reject or stop"},
		{s.Folder != nil && (len(s.Types) > 1 || s.IDField != ""), "a folder loads whole files as one document type, without id_field; give each type a source with a folder of its own"},
		{!broker && s.Envelope != EnvelopeNone, "envelope is for nats, kafka and rabbitmq"},
		{s.Kafka == nil && s.Tombstones != "", "only Kafka has tombstones"},
		{s.Reply && s.NATS == nil && s.RabbitMQ == nil, "only NATS and RabbitMQ have replies"},
		{s.RabbitMQ == nil && s.Delivery == AtLeastOnce, "only RabbitMQ needs delivery: at-least-once; remove it"},
		{s.RabbitMQ != nil && s.RabbitMQ.Prefetch > math.MaxUint16, "give a prefetch of up to 65535"},
		{s.NATS != nil && s.NATS.Consumer != "" && s.NATS.Subjects != nil, "an existing consumer has its own filter; give consumer or subjects"},
		{s.Mirrors() && slices.ContainsFunc(s.Types, func(d *Document) bool { return d.OpField != "" }),
			"its messages say which records are deletes, so its document types cannot have an op_field"},
	} {
		if rule.broken {
			return errors.New(rule.text)
		}
	}
	return nil
}
