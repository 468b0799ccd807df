package server

import (
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/service"
)

//go:embed openapi.yaml
var openAPI []byte

// object is a part of the description, which is JSON of no fixed shape.
type object = map[string]any

// openAPI describes the API, with a path and schemas for each type and query that the caller may use.
func (s *Server) openAPI(c *call) error {
	var description object
	if err := yaml.Unmarshal(openAPI, &description); err != nil {
		return err
	}
	paths, schemas := description["paths"].(object), description["components"].(object)["schemas"].(object)
	names, err := s.Types(c.request.Context())
	if err != nil {
		return err
	}
	may := func(name string) bool {
		return c.isAdmin || slices.Contains(slices.Concat(c.source.Read, c.source.Write), name)
	}
	for n, name := range slices.DeleteFunc(names, func(name string) bool { return !may(name) }) {
		plan, err := s.Plan(c.request.Context(), name)
		if is[*document.Mistake](err) || errors.Is(err, service.ErrNoType) { // the general path still describes it
			continue
		} else if err != nil {
			return err
		}
		label := name
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
			label = "type-" + strconv.Itoa(n+1)
		}
		schemas[label+".Record"], schemas[label+".Document"] = plan.RecordSchema(), plan.DocumentSchema()
		renamed := strings.NewReplacer("schemas/Record\"", "schemas/"+label+".Record\"", "schemas/Document\"", "schemas/"+label+".Document\"")
		for _, general := range []string{"/v1/documents/{type}", "/v1/documents/{type}/{key}"} {
			paths[strings.Replace(general, "{type}", url.PathEscape(name), 1)] = particular(paths[general], renamed, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.config.Queries)) {
		var params []object
		for _, param := range slices.Compact(slices.Sorted(slices.Values(c.config.Queries[name].Params))) {
			params = append(params, object{"name": param, "in": "query", "required": true, "schema": object{"type": "string"}})
		}
		if may(name) {
			paths["/v1/queries/"+url.PathEscape(name)] = particular(paths["/v1/queries/{name}"], strings.NewReplacer(), params)
		}
	}
	return ok(c, description)
}

// particular copies a general path for one name, whose parameter is the path's only own.
func particular(general any, renamed *strings.Replacer, params []object) (path object) {
	text, _ := json.Marshal(general) // it came from YAML with names for keys
	_ = json.Unmarshal([]byte(renamed.Replace(string(text))), &path)
	if path["parameters"] = params; params == nil {
		delete(path, "parameters")
	}
	return path
}
