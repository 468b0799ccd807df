package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/store"
)

// AdminSource is the source of uploads, and of what the admin posts without naming one.
const AdminSource = "admin"

// The reasons why an upload's load does not start or go on.
var (
	ErrLoading     = errors.New("this upload is being loaded already")
	ErrAdminClosed = errors.New("uploads are loaded only while the source " + AdminSource + " is OPEN; reopen it or SYSTEM, and load the file again")
)

// Upload is how an upload stands.
type Upload struct {
	ID     string       `json:"id"`
	File   string       `json:"file"`
	Size   int64        `json:"size"`
	Status UploadStatus `json:"status"`
	Table  string       `json:"table,omitempty"`
	Load   int64        `json:"load,omitempty"`
	// Progress is the share of the file that has been read in this pass over it, from 0 to 1.
	Progress float64 `json:"progress"`
	ledger.Tally
	AlreadyLoaded bool   `json:"already_loaded"`
	Message       string `json:"message,omitempty"` // why the load waits, or has failed
}

// UploadStatus is where an upload's load stands.
type UploadStatus string

// A failed load resumes when it is started again.
const (
	Waiting UploadStatus = "waiting"
	Loading UploadStatus = "loading"
	Loaded  UploadStatus = "loaded"
	Failed  UploadStatus = "failed"
)

type uploadLoad struct {
	loader *file.Loader
	stop   context.CancelCauseFunc

	table   string
	status  UploadStatus
	report  file.Report
	message string
}

func (u *upload) shown() Upload {
	shown := Upload{ID: u.id, File: u.name, Size: u.body.Size(), Status: Waiting}
	if l := u.load; l != nil {
		in := l.loader.Input
		shown.File, shown.Status, shown.Table, shown.Message = in.Path, l.status, l.table, l.message
		shown.Load, shown.Tally, shown.AlreadyLoaded = l.report.ID, l.report.Tally, l.report.AlreadyLoaded
		if l.status == Loading {
			shown.Tally, shown.Progress = l.loader.Progress(), float64(in.Position())/float64(max(1, in.Size))
		}
	}
	return shown
}

// Destination says where an upload goes, and how.
type Destination struct {
	// Type is a document type. If none is configured it is a table, which need not exist, and by default the file's name.
	Type  string
	Given config.Given
}

// loaderOf makes the loader that rowdock load would.
func (s *Service) loaderOf(u *upload, to Destination) (_ *file.Loader, err error) {
	input, err := file.Uploaded(u.name, u.body)
	if err != nil {
		return nil, err
	}
	f, name := s.Config(), cmp.Or(to.Type, input.DefaultTable())
	d := f.TableType(name)
	if d.Create = config.CreateMissing; len(f.Documents) > 0 {
		if to.Type == "" && f.Documents[name] == nil {
			name = "" // which stands for the only type
		}
		d, err = f.Document(name)
	} else if ledger.Owns(name) {
		err = document.Mistaken("", "%s: names that start with %s are Rowdock's own; choose another table", name, ledger.Prefix)
	}
	if err != nil {
		return nil, err
	}
	settings := to.Given.Over(d.Load)
	if settings.OnError == config.OnErrorLeave { // a file has no sender to leave records with
		settings.OnError = config.OnErrorStop
	}
	return &file.Loader{Pool: s.Pool, LedgerSchema: s.LedgerSchema, Settings: settings, Input: input}, settings.Complete()
}

// PreviewUpload shows how an upload would be loaded.
func (s *Service) PreviewUpload(ctx context.Context, id string, to Destination) (file.Preview, error) {
	const rows = 10
	u, err := s.uploads.use(id)
	if err != nil {
		return file.Preview{}, err
	}
	defer s.uploads.release(u)
	loader, err := s.loaderOf(u, to)
	if err != nil {
		return file.Preview{}, err
	}
	defer loader.Input.Close()
	var refusal error // the database's; any other error is the file's or the settings'
	preview, err := loader.Input.Preview(ctx, loader.Settings, s.Pool.Dialect(), func(ctx context.Context, look func(store.Tx) error) error {
		refusal = s.Pool.Read(ctx, look)
		return refusal
	}, rows)
	if err != nil && refusal == nil {
		err = document.Mistaken("", "%s: %v", loader.Input.Path, err)
	}
	return preview, err
}

// LoadUpload starts an upload's load. It is a write in flight, which closing its source stops.
func (s *Service) LoadUpload(id string, to Destination) (shown Upload, err error) {
	all := &s.uploads
	u, err := all.use(id)
	if err != nil {
		return shown, err
	}
	defer all.release(u)
	loader, err := s.loaderOf(u, to)
	if err != nil {
		return shown, err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if u.load != nil && u.load.status == Loading {
		return shown, ErrLoading
	} else if s.board.Enter(AdminSource).Mode != mode.Open {
		return shown, ErrAdminClosed
	}
	ctx, stop := context.WithCancelCause(s.stopping)
	l := &uploadLoad{loader: loader, stop: stop, table: loader.Settings.Table, status: Loading}
	u.load, u.users = l, u.users+1
	s.running.Go(func() { s.whenClosed(ctx, AdminSource, func() { stop(ErrAdminClosed) }) })
	s.running.Go(func() {
		defer all.release(u)
		defer s.board.Leave(AdminSource)
		defer stop(nil)
		s.runUpload(ctx, l)
	})
	return u.shown(), nil
}

func (s *Service) runUpload(ctx context.Context, l *uploadLoad) {
	mu, log := &s.uploads.mu, s.Log.With("file", l.loader.Input.Path, "table", l.table)
	l.loader.Say = func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		l.message = fmt.Sprintf(format, args...)
	}
	report, err := l.loader.Run(ctx)
	l.loader.Input.Close()

	mu.Lock()
	defer mu.Unlock()
	if l.report, l.status, l.message = report, Loaded, ""; err != nil {
		l.status, l.message = Failed, cmp.Or(context.Cause(ctx), err).Error()
		log.Error("an upload's load has stopped", "error", l.message)
		return
	}
	log.Info("an upload was loaded", "written", report.Written, "rejected", report.Rejected, "already_loaded", report.AlreadyLoaded)
}
