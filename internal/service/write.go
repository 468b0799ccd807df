package service

import (
	"context"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/message"
)

// writer makes a writer for a source. adjust has the last word on its settings.
func (s *Service) writer(u *setup, c *source, adjust func(*config.Load)) *message.Writer {
	configured := u.Source(c.name)
	return &message.Writer{
		DB: c, Dialect: s.Pool.Dialect(), Ledger: s.Ledger, Source: c.name, IDField: configured.IDField, KeepIDs: u.KeepKeys,
		Settings: func(d *config.Document) config.Load {
			settings := configured.Settings(d)
			adjust(&settings)
			return settings
		},
		Committed: func(d *config.Document, counts message.Counts) {
			c.count(d.Name, func(total *Counts) {
				total.Add(counts)
				c.trouble.Ongoing = c.stopped
			})
			if d.Publish {
				s.poke()
			}
		},
	}
}

// write is one Write that a shutdown does not interrupt. It has more time for more bytes.
func write(w *message.Writer, u *setup, messages []*message.Message, mark message.Mark) (n int, err error) {
	const bytesPerSecond, usualPacking = 100 << 10, 20
	size := 0
	for _, m := range messages {
		if size += len(m.Body); len(m.Body) > bytesPerSecond/usualPacking && format.Packed(m.Body) {
			size += usualPacking * len(m.Body)
		}
	}
	err = within(context.Background(), u.QueryTimeout+time.Duration(size/bytesPerSecond)*time.Second, func(ctx context.Context) error {
		n, err = w.Write(ctx, messages, mark)
		return err
	})
	return n, err
}
