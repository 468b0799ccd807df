package config

import (
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
)

// Kafka names topics to read, or one to publish to.
type Kafka struct {
	Access
	Brokers   []string
	SASL      string
	Topics    []string
	Group     string
	Partition int32
}

// The SASL mechanisms.
const (
	SASLPlain    = "plain"
	SASLScram256 = "scram-sha-256"
	SASLScram512 = "scram-sha-512"
)

var kafkaCluster = []Option[Kafka]{
	{Name: "brokers", Arg: "ADDRESSES", Help: "some of the brokers, as HOST:PORT", Set: func(k *Kafka, text string) error {
		for one := range strings.SplitSeq(text, ",") {
			if _, _, err := net.SplitHostPort(one); err != nil || strings.ContainsAny(one, "/@") {
				return errors.New("give HOST:PORT")
			}
		}
		return names(func(k *Kafka) *[]string { return &k.Brokers })(k, text)
	}},
	{Name: "sasl", Arg: "MECHANISM", Default: SASLPlain, Help: "how user and password are sent: plain, scram-sha-256 or scram-sha-512",
		Set: oneOf([]string{SASLPlain, SASLScram256, SASLScram512}, func(k *Kafka) *string { return &k.SASL })},
	{Name: "topic", Arg: "NAME", Help: "the topic; a source may list several", Set: names(func(k *Kafka) *[]string { return &k.Topics })},
}

// kafkaOptions are the settings under a source's kafka, beside accessOptions.
var kafkaOptions = slices.Concat(kafkaCluster, []Option[Kafka]{
	{Name: "group", Arg: "NAME", Help: "the consumer group (default: rowdock- and the source's name)", Set: text(func(k *Kafka) *string { return &k.Group })},
})

// kafkaOutletOptions are the settings under publish_to's kafka, beside accessOptions.
var kafkaOutletOptions = slices.Concat(kafkaCluster, []Option[Kafka]{
	{Name: "partition", Arg: "N", Default: "0", Help: "the one partition to publish to, since only that keeps an order", Set: parsed(func(text string) (int32, error) {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return 0, errors.New("give a whole number, 0 or more")
		}
		return int32(n), nil
	}, func(k *Kafka) *int32 { return &k.Partition })},
})

func (k *Kafka) access() *Access { return &k.Access }
