package report

import "slices"

// Advice is the document of recommend and search.
type Advice struct {
	Header
	Query       Optional        `json:"query"`
	Stack       AdviceStack     `json:"stack"`
	Recommended []AdvisedServer `json:"recommended"`
	Heavy       []AdvisedServer `json:"heavy"`
	Skipped     []SkippedServer `json:"skipped"`
	// Total is what the client would carry, and Install the one command that adds the picks. Both are the catalog's alone.
	Total   *AdviceTotal `json:"total"`
	Install Optional     `json:"install"`
	// Unmet are words to search for: needs that the catalog has no sound server for.
	Unmet []string `json:"unmet"`
	// Warnings name the files that could not be read.
	Warnings []string `json:"warnings"`
	// Sources are the directories that a search reached. There are none where only the catalog was asked.
	Sources []SearchedSource `json:"sources"`

	// Miss says that the catalog has no answer to the query.
	Miss bool `json:"-"`
	// Incomplete says that a search found nothing, and that a look-up failed.
	Incomplete bool `json:"-"`
	// For a terminal, after a search: how many listings ranked too low to be checked, the words that were searched for,
	// and the name to suggest for a wrapper.
	Unchecked int      `json:"-"`
	Words     []string `json:"-"`
	WrapName  string   `json:"-"`
}

// AdviceTotal sums up a client's servers with the picks, by the catalog's counts.
type AdviceTotal struct {
	Client string `json:"client"`
	// Present is how many of Servers the client has already.
	Servers int `json:"servers"`
	Present int `json:"present"`
	Tools   int `json:"tools"`
	Tokens  int `json:"tokens"`
	// WithoutTools and WithoutTokens are the numbers of servers that add nothing to a sum, as they were never counted.
	WithoutTools  int `json:"without_tools"`
	WithoutTokens int `json:"without_tokens"`
	// Approximate says that a count in Tools is.
	Approximate bool `json:"approximate"`
	// ToolLimit is the most that the client takes.
	ToolLimit *int `json:"tool_limit"`

	ClientName string `json:"-"`
}

// AdviceStack sums a project up, in sorted lists.
type AdviceStack struct {
	Languages  []string `json:"languages"`
	Frameworks []string `json:"frameworks"`
	Databases  []string `json:"databases"`
	Infra      []string `json:"infra"`
	Needs      []string `json:"needs"`
}

// AdvisedServer is a server worth installing.
type AdvisedServer struct {
	Name           string        `json:"name"`
	Category       string        `json:"category"`
	Description    string        `json:"description"`
	InstallCmd     string        `json:"install_cmd"`
	Pinned         *bool         `json:"pinned"`
	RequiredEnv    []string      `json:"required_env"`
	Score          float64       `json:"score"`
	Provisional    bool          `json:"provisional"`
	Breakdown      Breakdown     `json:"breakdown"`
	Classification string        `json:"classification"`
	Trust          string        `json:"trust"`
	Tools          *int          `json:"tools"`
	Filter         Optional      `json:"filter"`
	Installed      bool          `json:"installed"`
	InstalledIn    []string      `json:"installed_in"`
	Needs          []string      `json:"needs"`
	Evidence       []ProjectSign `json:"evidence"`
	Alternatives   []string      `json:"alternatives"`
	Notes          Optional      `json:"notes"`
	Discovery      *Discovery    `json:"discovery,omitempty"`

	// InstallCmd, Tools and Tokens are those of Mode, which also takes the variables in ModeEnv.
	Mode    Optional `json:"mode"`
	ModeEnv []string `json:"mode_env"`
	Tokens  *int     `json:"tokens"`
	// Approximate says that the tools were counted on another version, or without the mode.
	Approximate bool `json:"approximate"`
	// ScoredOn is the date of the figures behind Score.
	ScoredOn Optional `json:"scored_on"`
	// OwnKeys are those of RequiredEnv that the application reads too. NeedsArgs are for the user to supply.
	OwnKeys   []string `json:"own_keys"`
	NeedsArgs []string `json:"needs_args"`
	// CLI is a program that the project runs already, and that does much the same.
	CLI Optional `json:"cli"`

	// Transport is that of a hosted server.
	Transport string `json:"-"`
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

	// Superseded marks what few will ask about: a deprecated server that is not installed and whose need is met, or
	// one that the user has tried and dropped.
	Superseded bool `json:"-"`
}

// Add puts a server among the recommended or the heavy ones.
func (a *Advice) Add(server AdvisedServer, heavy bool) {
	if heavy {
		a.Heavy = append(a.Heavy, server)
	} else {
		a.Recommended = append(a.Recommended, server)
	}
}

// SearchedSource is one directory's answer.
type SearchedSource struct {
	Name    string   `json:"name"`
	Tier    int      `json:"tier"`
	Status  string   `json:"status"`
	Matches int      `json:"matches"`
	Detail  Optional `json:"detail"`
}

// Discovery is what a search adds to a server, whether viable or rejected.
type Discovery struct {
	Source    string           `json:"source"`
	ListedAs  string           `json:"listed_as"`
	InCatalog bool             `json:"in_catalog"`
	Saved     bool             `json:"saved"`
	Checks    []CandidateCheck `json:"checks"`
}

// CandidateCheck is one of the five.
type CandidateCheck struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// The outcomes of a check.
const (
	CheckPassed = "passed"
	CheckFailed = "failed"
	CheckNotRun = "not run"
)

// The states of a source.
const (
	SourceAsked = "asked"
	SourceDown  = "down"
	// SourceOff is a directory whose key is not set.
	SourceOff = "off"
)

// Picks lists the recommended servers, then the heavy ones.
func (a *Advice) Picks() []AdvisedServer { return slices.Concat(a.Recommended, a.Heavy) }

// ScoreLabel is the score for people.
func (s AdvisedServer) ScoreLabel() string {
	return Rating{Score: &s.Score, Provisional: s.Provisional}.Label()
}
