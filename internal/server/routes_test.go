package server

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestEveryRouteIsDescribed(t *testing.T) {
	var description struct {
		Paths map[string]map[string]yaml.Node
	}
	if err := yaml.Unmarshal(openAPI, &description); err != nil {
		t.Fatal(err)
	}
	unnamed := func(method, path string) string {
		return strings.ToUpper(method) + " " + regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "*")
	}
	var described, served []string
	delete(description.Paths, "/") // the console's files are no part of the API
	for path, item := range description.Paths {
		delete(item, "parameters")
		for method := range maps.Keys(item) {
			described = append(described, unnamed(method, path))
		}
	}
	for _, r := range (&Server{}).routes() {
		if r.access != anyone || strings.HasSuffix(r.path, "z") {
			served = append(served, unnamed(r.method, r.path))
		}
	}
	slices.Sort(described)
	if slices.Sort(served); !slices.Equal(described, served) {
		t.Errorf("described: %q\nserved: %q", described, served)
	}
}
