package config

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// NATS names a JetStream stream to read, or a subject to publish to.
type NATS struct {
	Access
	URLs                     []*url.URL
	Token, Credentials, NKey string
	Domain                   string

	Stream, Consumer string
	Subjects         []string
	RedeliverAfter   time.Duration
}

var natsServer = []Option[NATS]{
	{Name: "url", Arg: "URLS", Help: "the servers, as nats://HOST:PORT or tls://HOST:PORT", Set: func(n *NATS, text string) error {
		for one := range strings.SplitSeq(text, ",") {
			u, err := parseURL(strings.TrimSpace(one), "nats", "tls", "ws", "wss")
			if err != nil {
				return err
			}
			n.URLs = append(n.URLs, u)
		}
		return nil
	}},
	{Name: "token", Arg: "SECRET", Help: "a token to log in with", Set: text(func(n *NATS) *string { return &n.Token })},
	{Name: "credentials", Arg: "FILE", Help: "a .creds file with a user's JWT and seed", Set: text(func(n *NATS) *string { return &n.Credentials })},
	{Name: "nkey", Arg: "FILE", Help: "a file with an NKey seed", Set: text(func(n *NATS) *string { return &n.NKey })},
	{Name: "domain", Arg: "NAME", Help: "the JetStream domain", Set: text(func(n *NATS) *string { return &n.Domain })},
}

// natsOptions are the settings under a source's nats, beside accessOptions.
var natsOptions = slices.Concat(natsServer, []Option[NATS]{
	{Name: "stream", Arg: "NAME", Help: "the stream to read", Set: text(func(n *NATS) *string { return &n.Stream })},
	{Name: "subjects", Arg: "SUBJECTS", Help: "read only these subjects, which may have wildcards", Set: names(func(n *NATS) *[]string { return &n.Subjects })},
	{Name: "consumer", Arg: "NAME", Help: "read through this existing durable pull consumer", Set: text(func(n *NATS) *string { return &n.Consumer })},
	{Name: "redeliver-after", Arg: "TIME", Default: "5m", Help: "with on_error: leave, when a bad message is tried again",
		Set: parsed(parseWait, func(n *NATS) *time.Duration { return &n.RedeliverAfter })},
})

// natsOutletOptions are the settings under publish_to's nats, beside accessOptions.
var natsOutletOptions = slices.Concat(natsServer, []Option[NATS]{
	{Name: "subject", Arg: "SUBJECT", Help: "the subject to publish to, which a stream must hold", Set: names(func(n *NATS) *[]string { return &n.Subjects })},
})

func (n *NATS) access() *Access { return &n.Access }
