package rule

// PolicyViolation has no check of its own: package policy finds its cases.
var PolicyViolation = Rule{
	ID: "policy-violation", Severity: High, Traits: Team,
	Summary: "is denied, or not allowed, by the policy",
	Fires:   "A package, host or command that the `[deny]` table of `.mcpvet.toml` or `--policy FILE` matches, or that its `[allow]` table does not.",
	Quiet:   "Every server, where there is no policy or it has neither table.",
	Why:     "Your team has decided which servers may run.",
	Advice:  "Remove the entry, move to an allowed version, or have the policy changed.",
}
