package rule

const reviewAndLock = "if you accept the difference, run mcpvet lock"

// The rules of the lock have no checks of their own: package lock finds their cases.
var (
	ToolChanged = Rule{
		ID: "tool-changed", Severity: High, Traits: Locked, SharedRemedy: reviewAndLock,
		Summary: "has changed a tool since it was locked",
		Fires:   "A description, schema or annotation, or the server's instructions, that differs from the lock.",
		Quiet:   "The order of tools, keys and `required` names.",
		Why:     "A server can earn your trust and then change what it tells the model, even at a pinned version.",
		Advice:  "Read the difference with `mcpvet lock --check`, and approve it with `mcpvet lock`.",
	}
	ToolRemoved = Rule{
		ID: "tool-removed", Severity: High, Traits: Locked, SharedRemedy: reviewAndLock,
		Summary: "has lost a tool since it was locked",
		Fires:   "A locked tool that the server no longer offers. With `lock --check`, also a locked server that is no longer configured.",
		Quiet:   "A server that could not be reached, which is reported as a failure.",
		Why:     "Prompts, filters and approvals that name the tool stop working.",
		Advice:  "Go back to the earlier release, or approve the loss with `mcpvet lock`.",
	}
	ToolAdded = Rule{
		ID: "tool-added", Severity: Medium, Traits: Locked, SharedRemedy: reviewAndLock,
		Summary: "has gained a tool since it was locked",
		Fires:   "A tool that the lock lacks. With `lock --check`, also a server that it lacks.",
		Quiet:   "Tools that have only moved in the list.",
		Why:     "The model can use a tool that nobody has reviewed.",
		Advice:  "Read the tool's definition, and approve it with `mcpvet lock`.",
	}
)

// Differs is the finding on one difference from the lock.
func (p Probed) Differs(r *Rule, subject, message string) Finding {
	return r.Complete(p.finding(r, subject, message))
}
