package opiktest

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// specPath is Opik's published API, relative to the repository's root. It is not part of the repository.
const specPath = "../shared/reference/opik-openapi.yaml"

// ForTest starts a server that the test's end closes. Where Opik's API description is present, a request that does
// not conform to it fails the test.
func ForTest(t Test, options Options) *Server {
	if spec, err := loadSpec(); err == nil {
		options.Check = func(r *http.Request, body []byte) {
			if err := validate(spec, r, body); err != nil {
				t.Errorf("%s %s does not conform to Opik's API: %v", r.Method, r.URL.Path, err)
			}
		}
	}
	s := Start(options)
	t.Cleanup(s.Close)
	return s
}

// Test is the part of testing.TB that ForTest needs.
type Test interface {
	Errorf(format string, args ...any)
	Cleanup(func())
}

// NeedSpec skips a test when ForTest cannot validate requests.
func NeedSpec(t testing.TB) {
	t.Helper()
	if _, err := loadSpec(); os.IsNotExist(err) {
		t.Skipf("%s is absent, so requests are not validated against it", specPath)
	} else if err != nil {
		t.Fatal(err)
	}
}

// RepositoryRoot is the nearest folder above the test that holds go.mod.
func RepositoryRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

var loadSpec = sync.OnceValues(func() (*openapi3.T, error) {
	text, err := os.ReadFile(filepath.Join(RepositoryRoot(), specPath))
	if err != nil {
		return nil, err
	}
	// The file mixes in a form of OpenAPI 3.0 that 3.1 forbids, and that changes nothing when false.
	text = regexp.MustCompile(`(?m)^ *exclusiveM\w+: false\r?\n`).ReplaceAll(text, nil)
	return openapi3.NewLoader().LoadFromData(text)
})

var idAtEnd = regexp.MustCompile(`[0-9a-f-]{36}$`)

func validate(spec *openapi3.T, r *http.Request, body []byte) error {
	path := strings.TrimPrefix(r.URL.Path, "/api")
	template := idAtEnd.ReplaceAllString(path, "{id}")
	item := spec.Paths.Value(template)
	if item == nil || item.GetOperation(r.Method) == nil {
		return routers.ErrPathNotFound
	}
	plain := r.Clone(r.Context())
	plain.Body = io.NopCloser(bytes.NewReader(body))
	return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request:    plain,
		PathParams: map[string]string{"id": idAtEnd.FindString(path)},
		Route:      &routers.Route{Spec: spec, Path: template, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)},
		Options:    &openapi3filter.Options{SkipSettingDefaults: true},
	})
}
