package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const token = "bench"

// An instance is a running rowdock serve.
type instance struct {
	setting
	url string
}

// withInstance runs a server with its defaults while measure does.
func withInstance(ctx context.Context, s setting, measure func(context.Context, *instance) (float64, error), args ...string) (perSecond, megabytes float64, err error) {
	state, err := os.MkdirTemp(s.scratch, "state")
	if err != nil {
		return 0, 0, err
	}
	cmd := exec.CommandContext(ctx, *binary, append([]string{"serve", "--db", s.db.URL, "--listen", "127.0.0.1:0", "--state", state}, args...)...)
	cmd.Dir, cmd.Env = state, append(os.Environ(), "ROWDOCK_TOKEN="+token)
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, 0, err
	}
	var line struct{ URL string }
	lines := bufio.NewScanner(log)
	for line.URL == "" && lines.Scan() {
		_ = json.Unmarshal(lines.Bytes(), &line) // any other line leaves it empty
	}
	if err = fmt.Errorf("the server did not start: %s", lines.Text()); line.URL != "" {
		go func() { _, _ = io.Copy(io.Discard, log) }()
		perSecond, err = measure(ctx, &instance{s, line.URL})
	}
	err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait(), os.RemoveAll(state))
	return perSecond, peakMegabytes(cmd), err
}

func (i *instance) call(ctx context.Context, method, path string, body io.Reader) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, i.url+path, body)
	if err != nil {
		return "", err
	}
	if file, ok := body.(*os.File); ok { // as curl would say
		info, err := file.Stat()
		if err != nil {
			return "", err
		}
		request.ContentLength = info.Size()
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusMultiStatus {
		err = fmt.Errorf("%s %s: %.300s", method, path, answer)
	}
	return string(answer), err
}

func (i *instance) setMode(ctx context.Context, mode string) error {
	_, err := i.call(ctx, "PUT", "/v1/modes/SYSTEM", strings.NewReader(`{"mode":"`+mode+`"}`))
	return err
}

// has checks that a table has a row for each answer, and at most one more for each request that wrk left unanswered.
func (i *instance) has(table string, answered int) error {
	var n int
	err := i.db.SQL.QueryRow("SELECT count(*) FROM " + table).Scan(&n)
	if err == nil && (n < answered || n > answered+senders) {
		err = fmt.Errorf("wrong result: %s has %d rows for %d answers", table, n, answered)
	}
	return err
}

// traffic is what wrk has counted.
type traffic struct {
	answered, refused int
	took, median      time.Duration
}

func (t traffic) perSecond() float64 { return float64(t.answered) / t.took.Seconds() }

func (s setting) wrk(ctx context.Context, url string, connections int, script string) (t traffic, err error) {
	path, err := s.write("traffic.lua", script+`
		function done(s, latency) print("counted", s.requests, s.errors.status, s.duration * 1000, latency:percentile(50) * 1000) end`)
	if err != nil {
		return t, err
	}
	out, err := exec.CommandContext(ctx, "wrk", "-t1", "-c"+strconv.Itoa(connections), "-d"+duration.String(), "-s", path, url).Output()
	if _, counts, _ := strings.Cut(string(out), "counted"); err == nil {
		_, err = fmt.Sscan(counts, &t.answered, &t.refused, &t.took, &t.median)
	}
	return t, err
}
