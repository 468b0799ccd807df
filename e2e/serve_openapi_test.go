package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

func describedBy(text []byte) (*openapi3.T, error) {
	api, err := openapi3.NewLoader().LoadFromData(text)
	if err != nil {
		return nil, err
	}
	return api, api.Validate(context.Background())
}

var general = sync.OnceValues(func() (*openapi3.T, error) {
	text, err := os.ReadFile("../internal/server/openapi.yaml")
	if err != nil {
		return nil, err
	}
	return describedBy(text)
})

// conforms checks an answer against the API's description. Every test's answers go through it.
func conforms(method, path string, r reply) error {
	api, err := general()
	if err != nil {
		return err
	}
	return conformsTo(api, method, path, r)
}

func conformsTo(api *openapi3.T, method, path string, r reply) error {
	request, err := http.NewRequest(method, path, nil)
	if err != nil {
		return err
	}
	route := routeOf(api, method, request.URL.EscapedPath())
	if route == nil && (r.status == 404 || r.status == 405 || !strings.HasPrefix(path, "/v1/")) {
		return nil
	} else if route == nil {
		return fmt.Errorf("the description has no %s %s", method, path)
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 r.status, Header: r.header, Body: io.NopCloser(strings.NewReader(r.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

// routeOf finds the most particular operation for a path. A key may have several parts.
func routeOf(api *openapi3.T, method, path string) *routers.Route {
next:
	for _, template := range api.Paths.InMatchingOrder() {
		want := strings.Split(template, "/")
		got := strings.SplitN(path, "/", len(want))
		for i := range want {
			if i == len(got) || want[i] != got[i] && (!strings.HasPrefix(want[i], "{") || strings.Contains(got[i], "/") && want[i] != "{key}") {
				continue next
			}
		}
		if operation := api.Paths.Value(template).GetOperation(method); operation != nil {
			return &routers.Route{Spec: api, Path: template, Method: method, Operation: operation}
		}
	}
	return nil
}

func TestOpenAPIDescribesEachType(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(shopTables)
		s := r.serve(shopConfig)
		s.post(`{"op":1,"id":1,"customer":{"name":"a"},"total":2.5,"lines":[{"sku":"x","qty":1}]}`).wrote(1)
		api, err := describedBy([]byte(s.get("/openapi.json").is(200).body))
		must(t, err)
		for _, path := range []string{"/v1/documents/t/1", "/v1/documents/t", "/v1/queries/big?min=1"} {
			must(t, conformsTo(api, "GET", path, s.get(path).is(200)))
		}
		wrong := s.get("/v1/documents/t/1")
		if wrong.body = strings.Replace(wrong.body, `"qty":1`, `"qty":"one"`, 1); conformsTo(api, "GET", "/v1/documents/t/1", wrong) == nil {
			t.Error("the description allows a child's value of the wrong type")
		}
		described := s.get("/openapi.json", as("shop-token")...)
		if got := described.at("components.schemas") + described.at("paths"); !strings.Contains(got, `"customer":{"type":["object"],"properties":{"name"`) || strings.Contains(got, "secrets") {
			t.Errorf("want the shop's record with its paths, and no type that it may not use: %.300s", got)
		}

		// Each operation that is described is there, and needs a token unless it says otherwise.
		for template, item := range api.Paths.Map() {
			for method, operation := range item.Operations() {
				want := map[bool]int{true: 401, false: 200}[operation.Security == nil]
				if got := s.call(method, strings.NewReplacer("{", "", "}", "").Replace(template), "", as("")...); got.status != want {
					got.fail("want %s", strconv.Itoa(want))
				}
			}
		}
	})
}
