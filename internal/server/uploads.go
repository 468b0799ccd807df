package server

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/service"
)

func uploadProblem(err error) error {
	switch {
	case errors.Is(err, service.ErrNoUpload):
		return notFound.with("%v", err)
	case errors.Is(err, service.ErrNoRoom):
		return tooLarge.with("%v", err)
	case errors.Is(err, service.ErrLoading), errors.Is(err, service.ErrAdminClosed):
		return impossible.with("%v", err)
	}
	return asOperators(err)
}

func (s *Server) upload(c *call) error {
	params, err := c.params()
	if err != nil {
		return err
	}
	name := params.Get("file")
	if name == "" || len(name) > 255 || strings.ContainsAny(name, `/\`) {
		return badRequest.with("file: give the file's name without its folder, in up to 255 bytes")
	}
	upload, err := s.Upload(name, &paced{call: c}, c.request.ContentLength)
	switch {
	case err == nil:
		return ok(c, upload)
	case errors.Is(err, service.ErrNoRoom):
		return uploadProblem(err)
	case is[*os.PathError](err):
		return impossible.with("the upload cannot be kept: %v", err)
	}
	return badRequest.with("the upload is not whole, and nothing was kept: %v", err)
}

func (s *Server) listUploads(c *call) error {
	return ok(c, map[string][]service.Upload{"uploads": s.Uploads()})
}

// destination reads a document type and settings from the query.
func (c *call) destination() (to service.Destination, err error) {
	params, err := c.params()
	if err != nil {
		return to, err
	}
	to.Type = params.Get("document")
	params.Del("document")
	var keys []string
	for _, setting := range config.UploadSettings {
		keys = append(keys, setting.YAMLKey())
	}
	for key, texts := range params {
		at := slices.Index(keys, key)
		if at < 0 {
			return to, badRequest.with("an upload has no setting %q; did you mean %s?", key, document.Nearest(key, append(keys, "document")))
		}
		for _, text := range texts {
			if err := to.Given.Add(config.UploadSettings[at], text); err != nil {
				return to, badRequest.with("%s: %q is not valid: %v", key, text, err)
			}
		}
	}
	return to, nil
}

func (s *Server) previewUpload(c *call) error {
	to, err := c.destination()
	if err != nil {
		return err
	}
	preview, err := s.PreviewUpload(c.request.Context(), c.request.PathValue("id"), to)
	if err != nil {
		return uploadProblem(err)
	}
	return ok(c, preview)
}

func (s *Server) loadUpload(c *call) error {
	to, err := c.destination()
	if err != nil {
		return err
	}
	upload, err := s.LoadUpload(c.request.PathValue("id"), to)
	if err != nil {
		return uploadProblem(err)
	}
	return ok(c, upload)
}

func (s *Server) removeUpload(c *call) error {
	if err := s.RemoveUpload(c.request.PathValue("id")); err != nil {
		return uploadProblem(err)
	}
	return ok(c, struct{}{})
}
