package clitest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// Schema is the published schema of a kind of document.
func Schema(t testing.TB, kind string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(hosttest.Repository(t), "docs/schemas", kind+".schema.json"))
	hosttest.Must(t, err)
	return schema
}

// Fits fails the test unless the run printed a document of that kind.
func (r Result) Fits(t testing.TB, kind string) Result {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(r.Stdout))
	if err == nil {
		err = Schema(t, kind).Validate(document)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, r.Stdout)
	}
	return r
}
