package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/spool"
)

// uploadLife is how long an upload is kept after its last use.
const uploadLife = time.Hour

// maxUploads bounds the open files.
const maxUploads = 100

// The refusals of work with uploads.
var (
	ErrNoUpload = errors.New("there is no such upload; it is kept for an hour after its last use, and not over a restart, so upload the file again")
	ErrNoRoom   = errors.New("there is no room for the upload")
)

// uploads are the files that wait for their load, are in it, or have lately had it.
type uploads struct {
	mu    sync.Mutex
	all   []*upload // oldest first
	bytes atomic.Int64
}

type upload struct {
	id, name string
	body     *spool.File

	// The mutex of uploads guards the rest.
	users  int
	expiry *time.Timer
	load   *uploadLoad // the latest
}

// Upload keeps a file on disk, to be previewed and loaded. length is -1 if it is not known.
func (s *Service) Upload(name string, r io.Reader, length int64) (Upload, error) {
	all, limit := &s.uploads, int64(s.Config().MaxUploads)
	full := fmt.Errorf("%w: together they may have %s, in %d files; remove others, raise max_uploads, or use rowdock load", ErrNoRoom, record.Size(int(limit)), maxUploads)
	if all.bytes.Load()+length > limit || len(s.Uploads()) >= maxUploads {
		return Upload{}, full
	}
	meter := &metered{Reader: r, total: &all.bytes, limit: limit, full: full}
	body, err := spool.Of(meter)
	if err != nil {
		all.bytes.Add(-meter.read)
		return Upload{}, err
	}
	u := &upload{id: rand.Text(), name: name, body: body}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.all = append(all.all, u)
	u.expiry = time.AfterFunc(uploadLife, func() { _ = s.RemoveUpload(u.id) }) // it may be gone already
	return u.shown(), nil
}

// metered reads within a limit that it shares with others.
type metered struct {
	io.Reader
	total       *atomic.Int64
	limit, read int64
	full        error
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if m.read += int64(n); m.total.Add(int64(n)) > m.limit {
		return 0, m.full
	}
	return n, err
}

// Uploads lists the uploads, newest first.
func (s *Service) Uploads() []Upload {
	s.uploads.mu.Lock()
	defer s.uploads.mu.Unlock()
	shown := []Upload{}
	for _, u := range slices.Backward(s.uploads.all) {
		shown = append(shown, u.shown())
	}
	return shown
}

// use keeps an upload's bytes until release is called.
func (all *uploads) use(id string) (*upload, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	at := slices.IndexFunc(all.all, func(u *upload) bool { return u.id == id })
	if at < 0 {
		return nil, ErrNoUpload
	}
	all.all[at].users++
	all.all[at].expiry.Stop()
	return all.all[at], nil
}

func (all *uploads) release(u *upload) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if u.users--; u.users > 0 {
		return
	} else if slices.Contains(all.all, u) {
		u.expiry.Reset(uploadLife)
		return
	}
	u.body.Close()
	all.bytes.Add(-u.body.Size())
}

// RemoveUpload forgets an upload, and stops its load. What that has committed stays.
func (s *Service) RemoveUpload(id string) error {
	all := &s.uploads
	u, err := all.use(id)
	if err != nil {
		return err
	}
	defer all.release(u)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.all = slices.DeleteFunc(all.all, func(other *upload) bool { return other == u }); u.load != nil {
		u.load.stop(context.Canceled)
	}
	return nil
}
