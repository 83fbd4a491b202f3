package known

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: microsoft/vscode (allowedMcpServers.ts, allowedMcpServersService.ts, filePolicyService.ts), never run.
// It reads Copilot CLI's file on every system, and on Linux a policy file of its own too.
func compileVSCodeLists(_ *client.Client, r *client.Roster) client.Lists {
	lists := copilotItems(r)
	asRead := *lists
	asRead.fitsHost = vscodeFitsHost
	hasReference := func(word string) bool {
		return slices.ContainsFunc(client.References(word), func(ref client.Reference) bool { return word[ref.Start:][:2] == "${" })
	}
	return client.Lists{
		Files: []client.ListFile{
			lists.copilotFile(),
			lists.file(client.SystemFolders{Linux: "/etc/vscode"}, "policy.json", "ChatAllowedMcpServers", "ChatDeniedMcpServers"),
		},
		Stops: func(k *client.Candidate) string {
			if r.Closed && slices.ContainsFunc(k.Words, hasReference) {
				return "VS Code compares its command line both before and after filling in variables; write the values out, or move them to env"
			}
			return asRead.stops(k)
		},
		Unsure: hasVariableHost,
		Limits: append(itemLimits(r), sharedFile("policy.json"), "These lists need VS Code 1.130 or later, and follow its source: they were never tried with it."),
	}
}

func vscodeFitsHost(pattern, address origin) bool {
	return client.Match(pattern.authority(), address.parsed().authority())
}
