package rule

// PolicyViolation has no check of its own: package policy finds its cases.
var PolicyViolation = Rule{
	ID: "policy-violation", Severity: High, Traits: Team | OfLaunch,
	Summary: "is denied, or not allowed, by the policy",
	Fires:   "A package, host or command that the `[deny]` table of a policy matches, or that its `[allow]` table does not. Also a variable that leads to such a registry, or that loads code under `[allow]`.",
	Quiet:   "Every server, where there is no policy or it has neither table.",
	Why:     "Your team has decided which servers may run.",
	Advice:  "Switch the entry off with `mcpvet fix`, move to an allowed version, or have the policy changed.",
}
