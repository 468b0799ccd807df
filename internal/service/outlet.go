package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/feed"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/source/kafka"
	"github.com/rowdock/rowdock/internal/source/nats"
	"github.com/rowdock/rowdock/internal/store"
)

const feedKind = "feed"

// outlet publishes a type's feed to a broker. The position is stored after the
// broker has the changes, so a crash sends some again, under the same ids.
type outlet struct {
	*config.Document
	name, to string
	open     func(context.Context) (broker.Outlet, error)
}

func outletsOf(f *config.File) (outlets []outlet) {
	for _, name := range f.Names() {
		d := f.Documents[name]
		if to := d.PublishTo.NATS; to != nil {
			outlets = append(outlets, outlet{d, name + ":nats", to.Subjects[0], func(ctx context.Context) (broker.Outlet, error) { return nats.OpenOutlet(ctx, to) }})
		}
		if to := d.PublishTo.Kafka; to != nil {
			outlets = append(outlets, outlet{d, name + ":kafka", to.Topics[0], func(ctx context.Context) (broker.Outlet, error) { return kafka.OpenOutlet(ctx, to) }})
		}
	}
	return outlets
}

func (o outlet) check(ctx context.Context) (string, error) {
	out, err := o.open(ctx)
	if err == nil {
		out.Close()
	}
	return "publishes to " + o.to, err
}

// span returns the numbers of the changes that the feed still has.
func (o outlet) span(ctx context.Context, l *ledger.Ledger, tx store.Tx) (broker.Span, error) {
	table, err := tx.Describe(ctx, store.ParseName(o.Table))
	if table == nil {
		return broker.Span{}, cmp.Or(err, fmt.Errorf("there is no table %s yet, and so no feed", o.Table))
	}
	feeds, err := l.Feeds(ctx, tx)
	for _, f := range feeds {
		if f.Target == l.Target(table.Name) {
			first, err := l.OldestChange(ctx, tx, f.ID)
			return broker.Span{Part: feedKind, Identity: strconv.FormatInt(f.ID, 36), First: cmp.Or(first, f.Last+1), End: f.Last + 1}, err
		}
	}
	return broker.Span{}, cmp.Or(err, fmt.Errorf("the feed of %s has not begun yet", o.Table))
}

func (o outlet) session(ctx context.Context, s *Service, _ *setup, c *source) error {
	ctx, books := s.books(ctx, c, config.DefaultTakeover)
	defer books.Close()
	out, err := o.open(ctx)
	if err != nil {
		return err
	}
	defer out.Close()
	part, follower, err := o.follow(ctx, s, books)
	for c.mended(); err == nil; {
		c.showLag(follower.Last - follower.After)
		err = publish(ctx, books, part, follower, out)
	}
	if errors.Is(err, feed.ErrGone) || errors.Is(err, feed.ErrEnded) {
		return broker.ErrReopen
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (o outlet) follow(ctx context.Context, s *Service, books *broker.Books) (part *broker.Part, follower *feed.Follower, err error) {
	var span broker.Span
	if err = cmp.Or(s.register(ctx), books.Lead(ctx)); err == nil {
		part, err = books.Claim(ctx, feedKind)
	}
	if err == nil {
		err = s.Books(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
			span, err = o.span(ctx, l, tx)
			return err
		})
	}
	if err == nil {
		err = books.Fit(ctx, part, span)
	}
	if err == nil {
		follower, err = s.Follow(ctx, o.Name, part.Position-1)
	}
	return part, follower, err
}

// publish sends the next changes, if there are some within a second.
func publish(ctx context.Context, books *broker.Books, part *broker.Part, follower *feed.Follower, out broker.Outlet) error {
	waiting, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lines, err := follower.Next(waiting)
	if errors.Is(err, context.DeadlineExceeded) {
		return books.Verify(ctx)
	} else if err != nil {
		return err
	}
	changes, to := make([]broker.Change, len(lines)), part.Bookmark
	for i, line := range lines {
		changes[i] = broker.Change{ID: fmt.Sprint(part.Identity, "-", to.Position), Body: line}
		to.Position++
	}
	if err := out.Publish(ctx, changes); err != nil {
		return err
	}
	return books.Move(context.WithoutCancel(ctx), part, to)
}
