package known

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// codexIdentity is what one name may run. Codex has room for one program and one number of arguments.
type codexIdentity struct {
	// leads has a candidate for each value of the bound word.
	leads []*client.Candidate
	// values holds what each word may be, or each URL.
	values []map[string]bool
	// bound is the one word that has several values although the policy minds it, or 0. With two such words, a mix of
	// two permitted lines could be a refused one.
	bound int
}

const (
	// Codex does not start with a very large expression. Past so many values, a free word may be any.
	codexMostValues = 200
	anyWord         = secret.Hidden
)

func codexWords(k *client.Candidate) []string {
	if k.Words == nil {
		return []string{k.URL}
	}
	return k.Words
}

func codexTable(k *client.Candidate) string {
	if k.Scope == client.Plugin {
		return "plugins." + tomlString(codexPluginOf(k.File)) + ".mcp_servers." + tomlString(k.Name)
	}
	return "mcp_servers." + tomlString(k.Name)
}

// codexObstacle says why a candidate cannot be listed. A masked part becomes a wildcard, so the policy must not mind it.
func codexObstacle(k *client.Candidate) string {
	if client.IsMasked(k.Name) || k.Name == "" {
		return "its name cannot be written in a list; rename it"
	}
	for i, word := range codexWords(k) {
		switch {
		case client.IsMasked(word) && !k.IsFree(i):
			return "a secret stands where it could change what runs; move that to env, or run mcpvet secret move"
		case k.Scope == client.Plugin && strings.Contains(word, "PLUGIN_ROOT}"):
			return "only its plugin knows the value of PLUGIN_ROOT"
		}
	}
	return ""
}

func (id *codexIdentity) hasShapeOf(k *client.Candidate) bool {
	words := id.leads[0].Words
	return len(k.Words) == len(words) && (words == nil || k.Words[0] == words[0])
}

// widen lets the identity admit one more candidate, if that admits nothing which the policy refuses.
func (id *codexIdentity) widen(k *client.Candidate) {
	if !id.hasShapeOf(k) || id.admits(k) {
		return
	}
	bound := id.bound
	for i, word := range k.Words {
		// A word that is free beside one package or script need not be so beside another.
		minds := func(lead *client.Candidate) bool { return !lead.IsFree(i) }
		varies := len(id.values[i]) > 1 || word != id.leads[0].Words[i]
		if i == bound || !varies || !minds(k) && !slices.ContainsFunc(id.leads, minds) {
			continue
		}
		if bound != 0 || len(id.values[i]) > 1 {
			return
		}
		bound = i
	}
	for i, word := range codexWords(k) {
		isFull := len(id.values[i]) >= codexMostValues && !id.values[i][word] && !id.values[i][anyWord]
		isMasked := func(lead *client.Candidate) bool { return client.IsMasked(codexWords(lead)[i]) }
		if isFull && (i == bound || slices.ContainsFunc(id.leads, isMasked)) {
			return
		}
	}
	if bound != 0 && !id.values[bound][k.Words[bound]] {
		id.bound, id.leads = bound, append(id.leads, k)
	}
	for i, word := range codexWords(k) {
		id.values[i][word] = true
		if len(id.values[i]) > codexMostValues {
			id.values[i][anyWord] = true
		}
	}
}

func (id *codexIdentity) admits(k *client.Candidate) bool {
	if !id.hasShapeOf(k) {
		return false
	}
	for i, word := range codexWords(k) {
		if !id.values[i][word] && !id.values[i][anyWord] {
			return false
		}
	}
	return true
}

func (id *codexIdentity) String() string {
	if id.leads[0].Words == nil {
		return "identity.url = " + codexMatcher(id.values[0])
	}
	var args []string
	for _, values := range id.values[1:] {
		args = append(args, codexMatcher(values))
	}
	// The short form, a command alone, would admit any arguments.
	return fmt.Sprintf("identity.command = { executable = %s, args = [%s] }", tomlString(id.leads[0].Words[0]), strings.Join(args, ", "))
}

func codexMatcher(set map[string]bool) string {
	values := slices.Sorted(maps.Keys(set))
	if len(values) > codexMostValues {
		values = []string{anyWord}
	}
	if len(values) == 1 && !client.IsMasked(values[0]) {
		return `{ match = "exact", value = ` + tomlString(values[0]) + " }"
	}
	for i, value := range values {
		values[i] = strings.ReplaceAll(regexp.QuoteMeta(value), regexp.QuoteMeta(secret.Hidden), ".*")
	}
	return `{ match = "regex", expression = ` + tomlString("(?:"+strings.Join(values, "|")+")") + " }"
}

// codexNothing is an identity that no entry has.
const codexNothing = `identity.command = { executable = "", args = [] }` + "\n"

// compileCodexRequirements writes an allow list for a policy that only denies too, as Codex has no other kind.
func compileCodexRequirements(c *client.Client, r *client.Roster) client.Lists {
	identities := map[string]*codexIdentity{}
	for _, k := range r.For(c) {
		if codexObstacle(k) != "" {
			continue
		}
		table := codexTable(k)
		if identities[table] == nil {
			identities[table] = &codexIdentity{leads: []*client.Candidate{k}}
			for range codexWords(k) {
				identities[table].values = append(identities[table].values, map[string]bool{})
			}
		}
		identities[table].widen(k)
	}
	var text strings.Builder
	text.WriteString(writtenByUs + "[mcp_servers]\n")
	tables := slices.Sorted(maps.Keys(identities))
	for _, table := range tables {
		fmt.Fprintf(&text, "\n[%s]\n%s\n", table, identities[table])
	}
	if len(tables) > 0 && strings.HasPrefix(tables[0], "plugins.") {
		text.WriteString("\n# An empty table would shut the plugins out too.\n[mcp_servers.none]\n" + codexNothing)
	}
	text.WriteString("\n# Until some plugin has a list, the servers of every plugin run.\n[plugins.\"none@mcpvet\".mcp_servers.none]\n" + codexNothing)
	limits := []string{exactLines, "It binds each name to one program with one number of arguments, or to the URLs seen here.", blindToEnv, sharedFile("requirements.toml")}
	if !r.Closed {
		limits = slices.Insert(limits, 0, "It has no deny list, so it gets a list of the permitted servers, and runs no other.")
	}
	return client.Lists{
		Files: []client.ListFile{{Folders: c.System, Name: "requirements.toml", Content: []byte(text.String())}},
		Stops: func(k *client.Candidate) string {
			if id := identities[codexTable(k)]; id != nil && id.admits(k) {
				return ""
			}
			return cmp.Or(codexObstacle(k), "its name is bound to another command line or URL; align the copies, or rename this one")
		},
		Limits: limits,
	}
}
