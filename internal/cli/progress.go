package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/rowdock/rowdock/internal/source/file"
)

// progress shows a load under way: as a bar on a terminal, and as a line now and then elsewhere.
type progress struct {
	app    *app
	loader *file.Loader
	stop   func()

	mu      sync.Mutex
	bar     *progressbar.ProgressBar // drawn on the first tick, so a quick load shows none
	since   time.Time                // when records began to be committed
	before  int64                    // how many had been by then
	lastPos int64
}

func (a *app) showProgress(loader *file.Loader) *progress {
	p := &progress{app: a, loader: loader}
	every, show := 5*time.Second, p.line
	if a.onTerminal() {
		every, show = 200*time.Millisecond, p.draw
	}
	ticker, done := time.NewTicker(every), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				p.mu.Lock()
				show()
				p.mu.Unlock()
			case <-done:
				return
			}
		}
	})
	p.stop = func() {
		ticker.Stop()
		close(done)
		running.Wait()
		p.clear()
	}
	return p
}

func (p *progress) say(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	p.app.say("%s: %s", p.loader.Input.Path, fmt.Sprintf(format, args...))
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear() // a bar that cannot be drawn is no reason to stop
	}
}

// describe says how much of the input has been read, and what has been committed.
func (p *progress) describe() string {
	in, tally := p.loader.Input, p.loader.Progress()
	text := humanize.Bytes(uint64(in.Position()))
	if in.Size > 0 {
		text += " of " + humanize.Bytes(uint64(in.Size))
	}
	switch {
	case tally.Read == 0:
		return text + " read"
	case p.since.IsZero():
		p.since, p.before = time.Now(), tally.Read
		text += ", " + counted(tally.Read, "row")
	default:
		text += ", " + humanize.Comma(int64(float64(tally.Read-p.before)/time.Since(p.since).Seconds())) + " rows/s"
	}
	return text + ", " + humanize.Comma(tally.Rejected) + " rejected"
}

func (p *progress) line() { p.app.say("%s: %s", p.loader.Input.Path, p.describe()) }

func (p *progress) draw() {
	in := p.loader.Input
	position := in.Position()
	fresh := p.bar == nil || position < p.lastPos // each pass over the file has its own time left
	if p.lastPos = position; !fresh {
		p.bar.Describe(p.describe())
		_ = p.bar.Set64(position)
		return
	}
	size := in.Size + 1 // reading runs ahead of committing, so the bar must not end with it
	if in.Size == 0 {
		size = -1
	}
	// It is drawn from the next tick on, when there is a rate to go by.
	p.clear()
	p.bar = progressbar.NewOptions64(size, progressbar.OptionSetWriter(p.app.messages), progressbar.OptionFullWidth(),
		progressbar.OptionSetPredictTime(true), progressbar.OptionSetSpinnerChangeInterval(0))
}
