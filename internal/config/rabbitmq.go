package config

import "net/url"

// RabbitMQ names a queue to read.
type RabbitMQ struct {
	Access
	URL      *url.URL
	Queue    string
	Prefetch int
}

// rabbitMQOptions are the settings under a source's rabbitmq, beside accessOptions.
var rabbitMQOptions = []Option[RabbitMQ]{
	{Name: "url", Arg: "URL", Help: "the server, as amqp://USER:PASSWORD@HOST:PORT/VHOST or amqps://…",
		Set: parsed(func(text string) (*url.URL, error) { return parseURL(text, "amqp", "amqps") }, func(r *RabbitMQ) **url.URL { return &r.URL })},
	{Name: "queue", Arg: "NAME", Help: "the classic or quorum queue to read", Set: text(func(r *RabbitMQ) *string { return &r.Queue })},
	{Name: "prefetch", Arg: "N", Default: "8000", Help: "the most messages that an instance holds, and so the most in a commit; up to 65535",
		Set: positive(func(r *RabbitMQ) *int { return &r.Prefetch })},
}

func (r *RabbitMQ) access() *Access { return &r.Access }
