// Package wrap generates a small Node server around commands and HTTP requests. What a tool runs is fixed when it
// is generated: a value never passes through a shell, becomes a flag, or chooses the program or a request's host.
package wrap

import (
	"cmp"
	"context"
	_ "embed" // for the server
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

//go:embed template/server.js
var serverSource string

// The SDK that wrappers pin. e2e/testdata/npm/wrapper tests the same version.
const (
	sdk        = "@modelcontextprotocol/server"
	sdkVersion = "2.6.0"
)

// DefaultMaxOutput is the number of bytes at which a call's output is cut, unless the user says otherwise.
const DefaultMaxOutput = 100_000

const (
	defaultTimeout = 30 * time.Second
	// Node fires a timer of 25 days or more at once.
	maxTimeout = 24 * time.Hour
	category   = "wrapper"
)

// Options describe a wrapper as its user typed it.
type Options struct {
	Name, Dir, Note     string
	Tools, Descriptions []string
	// AuthEnv names the variable with the credential. It is sent as a bearer token unless AuthHeader names another header.
	AuthEnv, AuthHeader string
	Timeout             time.Duration
	MaxOutput           int
}

// Wrapper is a server that is ready to be written.
type Wrapper struct {
	// Dir is absolute.
	Dir string
	// Warnings say what was guessed.
	Warnings []string
	config   config
	note     string
}

// config is the Config of template/server.js.
type config struct {
	Name           string `json:"name"`
	TimeoutMS      int64  `json:"timeoutMs"`
	MaxOutputBytes int    `json:"maxOutputBytes"`
	Auth           *auth  `json:"auth,omitempty"`
	Tools          []tool `json:"tools"`
}

type auth struct {
	Variable string `json:"variable"`
	Header   string `json:"header"`
	Prefix   string `json:"prefix"`
}

// CheckName refuses a name that cannot be a folder's, a package's and a catalog entry's.
func CheckName(name string) error {
	if !isName(name, "-_") || name != strings.ToLower(name) {
		return fmt.Errorf("%q cannot name a server; use lower-case letters, digits and dashes", name)
	}
	return nil
}

// Plan checks the options, and writes nothing. Every error is the user's to correct.
func Plan(m host.Machine, c *catalog.Catalog, o Options) (*Wrapper, error) {
	if err := CheckName(o.Name); err != nil {
		return nil, err
	}
	if e, err := c.Get(o.Name); err == nil && e.Category != category {
		return nil, fmt.Errorf("the catalog already has a server named %s; choose another name", o.Name)
	}
	if o.MaxOutput <= 0 {
		return nil, errors.New("--max-output must be a number of bytes above 0")
	}
	if o.Timeout > maxTimeout {
		return nil, errors.New("--timeout may be 24h at most")
	}
	w := &Wrapper{Dir: m.Abs(cmp.Or(o.Dir, o.Name+"-mcp")), note: o.Note, config: config{
		Name: o.Name, TimeoutMS: max(1, cmp.Or(o.Timeout, defaultTimeout).Milliseconds()), MaxOutputBytes: o.MaxOutput,
	}}
	for _, text := range o.Tools {
		t, err := parseTool(m, text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(w.config.Tools, func(other tool) bool { return other.Name == t.Name }) {
			return nil, fmt.Errorf("two tools are named %s", t.Name)
		}
		w.config.Tools, w.Warnings = append(w.config.Tools, t), append(w.Warnings, t.notes...)
	}
	for _, text := range o.Descriptions {
		if err := describe(w.config.Tools, text); err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(w.Dir); err == nil {
		return nil, fmt.Errorf("%s exists already; name a new folder with --out", m.Display(w.Dir))
	}
	return w, w.setAuth(o.AuthEnv, o.AuthHeader)
}

func (w *Wrapper) setAuth(variable, header string) error {
	switch {
	case variable == "" && header == "":
		return nil
	case !isName(strings.TrimLeft(variable, "_"), "_"):
		return errors.New("--auth-env takes the name of a variable, not its value")
	case header == "":
		w.config.Auth = &auth{variable, "Authorization", "Bearer "}
	default:
		name, scheme, _ := strings.Cut(header, ":")
		scheme = strings.TrimSpace(scheme)
		if !isName(name, "-_") || scheme != "" && !isName(scheme, "-") {
			return errors.New("write --auth-header as X-API-Key, or as 'Authorization: Token'")
		}
		w.config.Auth = &auth{variable, name, strings.TrimLeft(scheme+" ", " ")}
	}
	var origins []string
	for _, t := range w.config.Tools {
		if t.Request == nil {
			continue
		}
		origin, _ := url.Parse(t.subject) // it was cut from a URL
		if origin.Scheme != "https" && origin.Hostname() != "localhost" && !net.ParseIP(origin.Hostname()).IsLoopback() {
			return fmt.Errorf("the tool %s would send %s unencrypted; use https", t.Name, variable)
		}
		origins = slices.Compact(append(origins, t.subject))
		if len(origins) > 1 {
			return fmt.Errorf("%s would go to both %s and %s; make a wrapper for each", variable, origins[0], origins[1])
		}
	}
	return nil
}

// Create writes the folder, which must not exist, and records the wrapper in the catalog and the list of gaps.
func (w *Wrapper) Create(ctx context.Context, m host.Machine, c *catalog.Catalog) (*report.GeneratedServer, error) {
	if err := store.MakeFolders(filepath.Dir(w.Dir), 0o755); err != nil {
		return nil, err
	}
	if err := os.Mkdir(w.Dir, 0o755); err != nil {
		return nil, err
	}
	store.HandOver(w.Dir)
	err := w.write()
	if err == nil {
		err = Record(ctx, m, report.Gap{Name: w.config.Name, CLIOrAPI: w.subjects(), Generated: true, Notes: w.note})
	}
	if err == nil {
		err = c.Apply(ctx, catalog.Change{Entries: []catalog.Entry{w.entry(m)}})
	}
	if err != nil {
		// The folder is ours, and would stand in the way of a second try.
		return nil, errors.Join(err, os.RemoveAll(w.Dir))
	}
	e, err := c.Get(w.config.Name)
	if err != nil {
		return nil, err
	}
	return &report.GeneratedServer{
		Name: e.Name, Dir: w.Dir, InstallCmd: e.InstallCmd,
		Tools: *e.Tools, Score: *e.Score, Classification: e.Classification,
	}, nil
}

func (w *Wrapper) write() error {
	settings, errSettings := store.Encode(w.config, "  ")
	manifest, errManifest := store.Encode(struct {
		Name         string            `json:"name"`
		Version      string            `json:"version"`
		Private      bool              `json:"private"`
		Type         string            `json:"type"`
		Bin          string            `json:"bin"`
		Engines      map[string]string `json:"engines"`
		Dependencies map[string]string `json:"dependencies"`
	}{w.config.Name + "-mcp", "1.0.0", true, "module", "server.js", map[string]string{"node": ">=20"}, map[string]string{sdk: sdkVersion}}, "  ")
	server := strings.Replace(serverSource, "= CONFIG;", "= "+string(settings)+";", 1)
	return errors.Join(errSettings, errManifest,
		store.WriteFile(filepath.Join(w.Dir, "server.js"), []byte(server), 0o755),
		store.WriteFile(filepath.Join(w.Dir, "package.json"), append(manifest, '\n'), 0o644),
		store.WriteFile(filepath.Join(w.Dir, "README.md"), []byte(w.readme()), 0o644))
}

func (w *Wrapper) readme() string {
	var out strings.Builder
	name := w.config.Name
	fmt.Fprintf(&out, "# %s\n\nAn MCP server, generated by `mcpvet wrap`. It needs Node 20 or later. In this folder:\n\n", name)
	fmt.Fprintf(&out, "    npm install --ignore-scripts\n    mcpvet smoke --sandbox -- node server.js\n    mcpvet install %s\n\n## Tools\n\n", name)
	for _, t := range w.config.Tools {
		fmt.Fprintf(&out, "    %s  %s\n", t.Name, strings.Join(strings.Fields(t.Description), " "))
	}
	fmt.Fprintf(&out, "\nA call ends after %d ms, and its output is cut at %d bytes. `config` in server.js holds these limits and the tools.\n",
		w.config.TimeoutMS, w.config.MaxOutputBytes)
	if w.config.Auth != nil {
		fmt.Fprintf(&out, "The credential comes from the variable `%s`.\n", w.config.Auth.Variable)
	}
	return out.String()
}

func (w *Wrapper) subjects() string {
	var subjects []string
	for _, t := range w.config.Tools {
		subjects = lists.AppendNew(subjects, t.subject)
	}
	return strings.Join(subjects, ", ")
}

// entry has the figures of a server that was written today and that nobody else has seen.
func (w *Wrapper) entry(m host.Machine) catalog.Entry {
	e := catalog.Entry{
		Name: w.config.Name, Category: category, Description: "A wrapper around " + w.subjects(), Ecosystem: catalog.Other,
		Release: catalog.Release{InstallCmd: launch.Join([]string{"node", filepath.Join(w.Dir, "server.js")})},
		Figures: catalog.Figures{
			Stars: new(0), OpenIssues: new(0), LastCommitDays: new(0), InRegistry: new(false), LastChecked: m.Now().UTC().Format(time.DateOnly),
		},
		Tools: new(len(w.config.Tools)), Notes: w.note,
	}
	if w.config.Auth != nil {
		e.RequiredEnv = []string{w.config.Auth.Variable}
	}
	return e
}
