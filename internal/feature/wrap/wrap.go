// Package wrap generates a small Node server around commands and HTTP requests. What a tool runs is fixed when it
// is generated: a value never passes through a shell, becomes a flag, or chooses the program or a request's host.
package wrap

import (
	"cmp"
	_ "embed" // for the server
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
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
		if origin.Scheme != "https" && !host.IsLoopback(origin.Hostname()) {
			return fmt.Errorf("the tool %s would send %s unencrypted; use https", t.Name, variable)
		}
		origins = slices.Compact(append(origins, t.subject))
		if len(origins) > 1 {
			return fmt.Errorf("%s would go to both %s and %s; make a wrapper for each", variable, origins[0], origins[1])
		}
	}
	return nil
}
