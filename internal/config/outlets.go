package config

import "go.yaml.in/yaml/v3"

// Outlets are the brokers to which a document type's feed is published.
type Outlets struct {
	NATS  *NATS
	Kafka *Kafka
}

func (f *File) outletsReader(d *Document) reader {
	return func(key, node *yaml.Node) error {
		o := &d.PublishTo
		err := f.read(node, keys{
			"nats":  section(f, natsOutletOptions, &o.NATS, (*NATS).access, "url", "subject"),
			"kafka": section(f, kafkaOutletOptions, &o.Kafka, (*Kafka).access, "brokers", "topic"),
		})
		if err == nil && (o.NATS != nil && len(o.NATS.Subjects) > 1 || o.Kafka != nil && len(o.Kafka.Topics) > 1) {
			return f.mistake(key, "a feed is published to one subject and one topic at most")
		}
		return err
	}
}
