package report

// The layers of policy.
const (
	MachineLayer = "machine"
	UserLayer    = "user"
	ProjectLayer = "project"
	NamedLayer   = "named"
)

// Policy is the policies in force, and what they make of some servers.
type Policy struct {
	Header
	Layers  []PolicyLayer `json:"layers"`
	Entries []PolicyEntry `json:"entries"`
	// Compiled is set by policy compile, which leaves Entries empty.
	Compiled *Compilation `json:"compiled,omitempty"`
}

// PolicyLayer is one policy file.
type PolicyLayer struct {
	Layer string `json:"layer"`
	File  string `json:"file"`
	// Allow is null where everything is allowed.
	Allow *PolicyLists `json:"allow"`
	Deny  PolicyLists  `json:"deny"`
	// Severities, Ignores and Budget are the other tables: a severity for each rule, a count, and tokens.
	Severities map[string]Severity `json:"severities"`
	Ignores    int                 `json:"ignores"`
	Budget     *int                `json:"budget"`
	// Lock is the file of the tools that it approves.
	Lock Optional `json:"lock"`
	// ProjectExceptions lists the rules to which it lets a project's policy make exceptions.
	ProjectExceptions []string `json:"project_exceptions"`
}

// PolicyLists is an [allow] or a [deny] table.
type PolicyLists struct {
	Packages []string `json:"packages"`
	Hosts    []string `json:"hosts"`
	Commands []string `json:"commands"`
}

// PolicyEntry is what the layers make of an entry, or of a target, which has no client and no file.
type PolicyEntry struct {
	Name      string           `json:"name"`
	Client    Optional         `json:"client"`
	File      Optional         `json:"file"`
	Line      Place            `json:"line"`
	Permitted bool             `json:"permitted"`
	Decisions []PolicyDecision `json:"decisions"`
}

// The effects of a line of a policy.
const (
	Allows  = "allows"
	Refuses = "refuses"
	Excepts = "excepts"
)

// PolicyDecision is one line of a policy that bears on a server.
type PolicyDecision struct {
	PolicyLine
	Effect  string `json:"effect"`
	Message string `json:"message"`
}

// PolicyLine is a place in a policy, with the reason and the contact that it gives.
type PolicyLine struct {
	Layer   string `json:"layer"`
	File    string `json:"file"`
	Line    Place  `json:"line"`
	Reason  string `json:"reason,omitempty"`
	Contact string `json:"contact,omitempty"`
	// Variable names the entry's variable, or the key of its headers helper, that the line refuses.
	Variable string `json:"variable,omitempty"`
}
