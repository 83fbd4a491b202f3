package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// Advice is the document of recommend and search.
type Advice struct {
	Header
	Query       Optional        `json:"query"`
	Stack       AdviceStack     `json:"stack"`
	Recommended []AdvisedServer `json:"recommended"`
	Heavy       []AdvisedServer `json:"heavy"`
	Skipped     []SkippedServer `json:"skipped"`
	// Unmet are words to search for: needs that the catalog has no sound server for.
	Unmet []string `json:"unmet"`
	// Warnings name the files that could not be read.
	Warnings []string `json:"warnings"`
	// Sources are the directories that a search reached. There are none where only the catalog was asked.
	Sources []SearchedSource `json:"sources"`

	unchecked int
}

// AdviceStack sums a project up.
type AdviceStack struct {
	Languages  []string `json:"languages"`
	Frameworks []string `json:"frameworks"`
	Databases  []string `json:"databases"`
	Infra      []string `json:"infra"`
	Needs      []string `json:"needs"`
}

// AdvisedServer is a server worth installing.
type AdvisedServer struct {
	Name           string            `json:"name"`
	Category       string            `json:"category"`
	Description    string            `json:"description"`
	InstallCmd     string            `json:"install_cmd"`
	Pinned         *bool             `json:"pinned"`
	RequiredEnv    []string          `json:"required_env"`
	Score          float64           `json:"score"`
	Provisional    bool              `json:"provisional"`
	Breakdown      catalog.Breakdown `json:"breakdown"`
	Classification string            `json:"classification"`
	Trust          string            `json:"trust"`
	Tools          *int              `json:"tools"`
	Filter         Optional          `json:"filter"`
	Installed      bool              `json:"installed"`
	InstalledIn    []string          `json:"installed_in"`
	Needs          []string          `json:"needs"`
	Evidence       []ProjectSign     `json:"evidence"`
	Alternatives   []string          `json:"alternatives"`
	Notes          Optional          `json:"notes"`
	Discovery      *Discovery        `json:"discovery,omitempty"`

	scoreLabel string
	// transport is that of a hosted server.
	transport string
}

// ProjectSign is something in the project that speaks for a server.
type ProjectSign struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	File string `json:"file"`
}

// SkippedServer is a server that came into question and was left out.
type SkippedServer struct {
	Name      string     `json:"name"`
	Rule      string     `json:"rule"`
	Reason    string     `json:"reason"`
	Discovery *Discovery `json:"discovery,omitempty"`

	superseded bool
}

// BuildAdvice makes the document of a recommendation.
func BuildAdvice(header Header, result *recommend.Result) *Advice {
	s := result.Stack
	advice := &Advice{
		Header: header, Query: Optional(secret.Mask(result.Query)),
		Stack:       AdviceStack{List(s.Languages), List(s.Frameworks), List(s.Databases), List(s.Infra), List(s.Needs)},
		Recommended: []AdvisedServer{}, Heavy: []AdvisedServer{}, Skipped: []SkippedServer{},
		Unmet: List(result.Unmet), Warnings: []string{}, Sources: []SearchedSource{},
	}
	for _, pick := range result.Picks {
		advice.add(advised(pick), pick.Heavy())
	}
	for _, skip := range result.Skipped {
		advice.Skipped = append(advice.Skipped, SkippedServer{secret.Mask(skip.Name), skip.Rule, secret.Mask(skip.Reason), nil, skip.Superseded})
	}
	for _, warning := range result.Warnings {
		if warning.Line > 0 {
			warning.File += ":" + strconv.Itoa(warning.Line)
		}
		advice.Warnings = append(advice.Warnings, secret.Mask(warning.File+": "+warning.Cause))
	}
	return advice
}

func (a *Advice) add(server AdvisedServer, heavy bool) {
	if heavy {
		a.Heavy = append(a.Heavy, server)
	} else {
		a.Recommended = append(a.Recommended, server)
	}
}

func advised(p recommend.Pick) AdvisedServer {
	_, breakdown := catalog.Rate(p.Inputs())
	server := AdvisedServer{
		Name: secret.Mask(p.Name), Category: p.Category, Description: secret.Mask(p.Description),
		InstallCmd: maskedCommand(p.InstallCmd), RequiredEnv: List(p.RequiredEnv),
		Score: *p.Score, Provisional: p.Provisional, Breakdown: breakdown, Classification: p.Classification,
		Trust: p.Trust, Tools: p.Tools, Filter: Optional(p.Toolsets),
		Installed: len(p.InstalledIn) > 0, InstalledIn: List(p.InstalledIn),
		Needs: List(p.Needs), Evidence: []ProjectSign{}, Alternatives: List(p.Alternatives), Notes: Optional(secret.Mask(p.Notes)),
		scoreLabel: p.Label(),
	}
	if p.Ecosystem == catalog.Remote {
		server.transport = cmp.Or(p.Transport, "http")
	}
	if p.Package != "" {
		server.Pinned = new(!p.Unpinned())
	}
	for _, sign := range p.Evidence {
		server.Evidence = append(server.Evidence, ProjectSign{sign.Kind.String(), secret.Mask(sign.Name), secret.Mask(sign.File)})
	}
	return server
}

// maskedCommand leaves a line as it is written unless it holds a secret.
func maskedCommand(line string) string {
	words, err := launch.Split(line)
	if masked := secret.MaskArgs(words); err == nil && strings.Join(masked, " ") != strings.Join(words, " ") {
		return launch.Join(masked)
	}
	return secret.Mask(line)
}
