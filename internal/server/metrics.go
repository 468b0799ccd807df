package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rowdock/rowdock/internal/mode"
)

// metrics shows the service's stats to Prometheus, and times requests.
type metrics struct {
	server   *Server
	handler  http.Handler
	requests *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	m := &metrics{server: s, requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "rowdock_http_request_seconds", Help: "Time from a request's start to its answer.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	}, []string{"route", "status"})}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

func (m *metrics) serve(c *call) error {
	c.status = http.StatusOK
	m.handler.ServeHTTP(c.ResponseWriter, c.request)
	return nil
}

// observer returns what notes a route's finished calls.
func (m *metrics) observer(r route) func(*call) {
	name := r.method + " " + r.path
	if r.path == "" {
		name = "none"
	}
	usual := m.requests.WithLabelValues(name, "200")
	return func(c *call) {
		observer := usual
		if c.status != http.StatusOK {
			observer = m.requests.WithLabelValues(name, strconv.Itoa(c.status))
		}
		observer.Observe(time.Since(c.began).Seconds())
	}
}

// Describe promises nothing, since sources and types come and go.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

// Collect sends the stats as they are now.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, n int64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("rowdock_"+name, help, nil, labels), kind, float64(n))
	}
	gauge := func(name, help string, n int64, labels prometheus.Labels) {
		send(prometheus.GaugeValue, name, help, n, labels)
	}
	flag := func(name, help string, on bool, labels prometheus.Labels) {
		gauge(name, help, map[bool]int64{true: 1}[on], labels)
	}

	stats := m.server.Stats()
	flag("database_up", "Whether the last look at the database succeeded.", stats.Database.Up, nil)
	gauge("handlers_in_use", "Connections in a transaction.", int64(stats.Handlers.InUse), nil)
	gauge("handlers_idle", "Open connections without work.", int64(stats.Handlers.Idle), nil)
	gauge("handlers_quota", "The most connections.", int64(stats.Handlers.Quota), nil)
	gauge("handlers_waiting", "Transactions that wait for a connection.", int64(stats.Handlers.Waiting), nil)
	gauge("subscribers", "Open subscriptions.", m.server.subscribers.Load(), nil)
	gauge("queued_bytes", "Memory for the bodies of requests under way.", m.server.queued.Load(), nil)
	for name, source := range stats.Sources {
		own := prometheus.Labels{"source": name}
		flag("source_stopped", "Whether the source waits for an operator.", source.Stopped, own)
		flag("source_failing", "Whether the source's last write failed.", source.LastError.Ongoing, own)
		if source.Lag != nil {
			gauge("source_lag", "Messages, files or changes that wait for the source.", *source.Lag, own)
		}
		gauge("deferred_documents", "Documents in the deferred queue.", source.Queued, own)
		gauge("deferred_bytes", "Their size.", source.QueuedBytes, own)
		for _, each := range mode.All {
			flag("source_mode", "The source's processing mode.", source.Mode == each, prometheus.Labels{"source": name, "mode": string(each)})
		}
		for typeName, c := range source.Types {
			count := func(metric, help string, outcomes map[string]int64) {
				for outcome, n := range outcomes {
					send(prometheus.CounterValue, metric, help, n, prometheus.Labels{"source": name, "type": typeName, "outcome": outcome})
				}
			}
			count("records_total", "Records, by what became of them.", map[string]int64{"written": c.Written, "rejected": c.Rejected, "skipped": c.Skipped})
			count("messages_total", "Requests and messages, by what became of them.", map[string]int64{
				"committed": c.Messages - c.Deferred - c.Discarded - c.Refused - c.Failed,
				"deferred":  c.Deferred, "discarded": c.Discarded, "refused": c.Refused, "failed": c.Failed,
			})
		}
	}
}
