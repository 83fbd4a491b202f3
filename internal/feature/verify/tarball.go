package verify

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

const (
	// maxUnpacked bounds the time that a small archive of very many zeros can take.
	maxUnpacked = 4 << 30
	maxManifest = 4 << 20
)

// tarball is what an npm tarball will run on installing. The registry's copy of package.json need not match it.
type tarball struct {
	scripts map[string]string
	// native is a binding.gyp, which npm builds unasked.
	native bool
	// problem is why the archive could not be read to its end, or "".
	problem string
}

// readTarball looks through an archive as it streams by.
func readTarball(body io.Reader) (t tarball) {
	buffered := bufio.NewReaderSize(body, 64<<10)
	var stream io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return tarball{problem: "it is not a valid archive"}
		}
		stream = unpacked
	}
	limited := &io.LimitedReader{R: stream, N: maxUnpacked}
	archive := tar.NewReader(limited)
	t = tarball{scripts: map[string]string{}, problem: "it has no package.json"}
	for {
		header, err := archive.Next()
		switch {
		case limited.N == 0:
			t.problem = "it unpacks to over 4 GiB"
			return t
		case errors.Is(err, io.EOF):
			// Some unpackers read on past the end mark.
			if !onlyPadding(limited) {
				t.problem = "it has data after its end"
			}
			return t
		case err != nil:
			t.problem = "it is not a valid archive"
			return t
		}
		// npm drops the first folder, whatever its name, and a later file overwrites an earlier one.
		_, inside, _ := strings.Cut(header.Name, "/")
		switch name := path.Clean("/" + inside); {
		case strings.EqualFold(name, "/package.json"):
			t.problem = t.readManifest(archive)
		case path.Dir(name) == "/" && path.Ext(name) == ".gyp":
			t.native = true
		}
	}
}

func onlyPadding(rest io.Reader) bool {
	const longest = 1 << 20
	tail, _ := io.ReadAll(io.LimitReader(rest, longest))
	return len(tail) < longest && len(bytes.Trim(tail, "\x00")) == 0
}

// readManifest adds to the scripts, so that a second package.json cannot hide the first one's.
func (t *tarball) readManifest(file io.Reader) (problem string) {
	data, errRead := io.ReadAll(io.LimitReader(file, maxManifest))
	text, errText := document.DecodeText(data)
	// A map, since a struct would also take "Scripts", which npm does not.
	var manifest map[string]any
	if errors.Join(errRead, errText, json.Unmarshal(text, &manifest)) != nil {
		return "its package.json is not valid"
	}
	scripts, _ := manifest["scripts"].(map[string]any)
	for name, command := range scripts {
		if command, _ := command.(string); command != "" {
			t.scripts[name] = command
		}
	}
	return ""
}

// checkHooks shows what runs on installing. contents is nil if the tarball was not to be had.
func (j *job) checkHooks(declared map[string]string, contents *tarball) {
	before := len(j.result.Checks)
	for _, name := range []string{"preinstall", "install", "postinstall"} {
		if declared[name] != "" {
			j.add("hooks", Hook, "%s runs: %s", name, declared[name])
		}
		if contents != nil && contents.scripts[name] != "" && contents.scripts[name] != declared[name] {
			j.add("hooks", Hook, "%s, which the registry does not show, runs: %s", name, contents.scripts[name])
		}
	}
	switch {
	case contents == nil:
	case contents.problem != "":
		j.add("hooks", Warn, "the tarball may hide install hooks: %s", contents.problem)
	case contents.native && declared["install"] == "":
		j.add("hooks", Hook, "its binding.gyp starts a native build on installing")
	case len(j.result.Checks) == before:
		j.add("hooks", OK, "no install hooks of its own")
	}
}
