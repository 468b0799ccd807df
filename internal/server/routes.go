package server

import (
	"net/http"
	"strings"
	"time"
)

// route is one operation of the API. openapi.json describes each, and a test keeps the two alike.
type route struct {
	method, path string
	access       access
	serve        func(*call) error
}

func (s *Server) routes() []route {
	return []route{
		{"POST", "/v1/documents/{type}", writer, s.post},
		{"GET", "/v1/documents/{type}", reader, s.list},
		{"GET", "/v1/documents/{type}/{key...}", reader, s.get},
		{"GET", "/v1/queries/{type}", reader, s.query},
		{"GET", "/v1/subscriptions/{type}", reader, s.subscribe},
		{"DELETE", "/v1/subscriptions/{type}", admin, s.unpublish},

		{"GET", "/v1/modes", admin, s.modes},
		{"PUT", "/v1/modes/{source}", admin, s.setMode},
		{"DELETE", "/v1/modes/{source}", admin, s.clearMode},
		{"GET", "/v1/stats", admin, s.stats},
		{"PUT", "/v1/handlers", admin, s.setQuota},
		{"POST", "/v1/reload", admin, s.reload},
		{"GET", "/v1/types", admin, s.types},

		{"GET", "/v1/rejects", admin, s.rejects},
		{"GET", "/v1/rejects/groups", admin, s.rejectGroups},
		{"GET", "/v1/rejects/{id}", admin, s.reject},
		{"POST", "/v1/rejects/retry", admin, s.retry},
		{"POST", "/v1/rejects/drop", admin, s.drop},
		{"GET", "/v1/loads", admin, s.loads},
		{"GET", "/v1/loads/unfinished", admin, s.unfinishedLoads},

		{"POST", "/v1/uploads", admin, s.upload},
		{"GET", "/v1/uploads", admin, s.listUploads},
		{"GET", "/v1/uploads/{id}/preview", admin, s.previewUpload},
		{"POST", "/v1/uploads/{id}/load", admin, s.loadUpload},
		{"DELETE", "/v1/uploads/{id}", admin, s.removeUpload},

		{"GET", "/metrics", admin, s.metrics.serve},
		{"GET", "/openapi.json", holder, s.openAPI},
		{"GET", "/healthz", anyone, s.health},
		{"GET", "/readyz", anyone, s.ready},
		{"GET", "/{$}", anyone, s.console},
		{"GET", "/console/{file}", anyone, s.console},
	}
}

func (s *Server) handler(r route) http.Handler {
	observe := s.metrics.observer(r)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		c := &call{Server: s, ResponseWriter: w, request: request, config: s.Config(), began: time.Now()}
		defer c.release()
		if request.ContentLength != 0 { // also if it is refused unread
			c.extendRead(0)
		}
		err := c.admit(r.access)
		if err == nil {
			err = r.serve(c)
		}
		if err != nil {
			c.fail(err)
		}
		observe(c)
	})
}

// noRoute tells a wrong method from a wrong path.
func (s *Server) noRoute(c *call) error {
	var allowed []string
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		other := *c.request
		other.Method = method
		if _, pattern := s.mux.Handler(&other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return notFound.with("there is nothing at this path; /openapi.json lists what there is")
	}
	c.Header().Set("Allow", strings.Join(allowed, ", "))
	return wrongMethod.with("this path takes %s", strings.Join(allowed, ", "))
}
