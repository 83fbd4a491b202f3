package known

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var opencodeTools = client.Tools{
	Loading: client.Upfront, FilterHint: `"tools": {"SERVER_TOOL": false}`, Outside: &opencodeToolRules, Unhide: unhideInOpencode,
}

func opencodePrefix(server string) string { return plainName(server, "") + "_" }

var opencodeToolRules = client.OutsideFilter{
	// git_* would hide the tools of a server git_hub too, and git_hub_* a tool hub_log of git.
	NeedsNames: func(server string, others []string) bool {
		return slices.ContainsFunc(others, func(other string) bool {
			return strings.HasPrefix(opencodePrefix(other), opencodePrefix(server)) || strings.HasPrefix(opencodePrefix(server), opencodePrefix(other))
		})
	},
	Edits: func(config *document.Node, server string, keep, hide []string) []document.Edit {
		prefix := opencodePrefix(server)
		if hide != nil {
			return opencodeHideNamed(config.Get("tools"), prefix, plainNames(prefix, keep), plainNames(prefix, hide))
		}
		return opencodeHideOthers(config.Get("tools"), prefix, plainNames(prefix, keep))
	},
	Spare: func(config *document.Node, server string, others []string) []document.Edit {
		prefix, rules := opencodePrefix(server), config.Get("tools")
		spillsOver := func(other string) bool {
			return strings.HasPrefix(prefix, opencodePrefix(other)) && rules.Get(opencodePrefix(other)+"*").IsFalse()
		}
		hasOwnRule := slices.ContainsFunc(rules.Members(), func(rule document.Field) bool { return strings.HasPrefix(rule.Key, prefix) })
		if hasOwnRule || !slices.ContainsFunc(others, spillsOver) {
			return nil
		}
		return []document.Edit{opencodeSwitch(prefix+"*", true)}
	},
}

func unhideInOpencode(config *document.Node, server string, tools, others []string) []document.Edit {
	prefix := opencodePrefix(server)
	hadFilter := config.Get("tools", prefix+"*").IsFalse()
	var edits []document.Edit
	for _, key := range []string{"tools", "permission"} {
		for _, rule := range config.Get(key).Members() {
			covers := func(name string) bool { return opencodeMatch(rule.Key, name) }
			goes := opencodeHides(rule.Value) || key == "tools" && hadFilter
			if tools != nil {
				// The filter that follows needs the broad rule where it stands.
				isBroad := key == "tools" && rule.Key == prefix+"*"
				goes = opencodeHides(rule.Value) && !isBroad && slices.ContainsFunc(plainNames(prefix, tools), covers)
			}
			if goes && namesToolOf(rule.Key, server, others, opencodePrefix) {
				edits = append(edits, document.Delete(document.Route{key, rule.Key}))
			}
		}
	}
	return edits
}

func opencodeSwitch(name string, shown bool) document.Edit {
	return document.Set(document.Route{"tools", name}, document.NewBool(shown))
}

func opencodeHideNamed(rules *document.Node, prefix string, keep, hide []string) []document.Edit {
	var edits []document.Edit
	for _, name := range slices.Concat(hide, keep) {
		edits = append(edits, opencodeSwitch(name, slices.Contains(keep, name)))
	}
	if rules.Get(prefix + "*").IsFalse() {
		edits = append(edits, document.Delete(document.Route{"tools", prefix + "*"}))
	}
	return edits
}

// opencodeHideOthers puts the broad rule before those for the kept tools, since the last that matches decides.
func opencodeHideOthers(rules *document.Node, prefix string, keep []string) []document.Edit {
	edits := []document.Edit{opencodeSwitch(prefix+"*", false)}
	pastBroad := false
	for _, rule := range rules.Members() {
		switch kept := slices.Contains(keep, rule.Key); {
		case rule.Key == prefix+"*":
			pastBroad = true
		case kept && !pastBroad:
			edits = append(edits, document.Delete(document.Route{"tools", rule.Key}))
		case !kept && strings.HasPrefix(rule.Key, prefix) && rule.Value.IsTrue():
			edits = append(edits, opencodeSwitch(rule.Key, false))
		}
	}
	for _, name := range keep {
		edits = append(edits, opencodeSwitch(name, true))
	}
	return edits
}

func applyOpencodeTools(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	settings := opencodeConfigs(site, c)
	rules := opencodeRules(settings)
	for _, e := range entries {
		if site.Extent == client.NamedFiles {
			rules = opencodeRules([]client.Settings{{Root: e.Root, Shown: site.Machine.Display(e.Source.File)}})
		}
		for _, rule := range rules {
			addToolPattern(e, opencodePrefix(e.Name), rule.pattern, opencodeMatch, rule.ToolRule)
		}
	}
	return nil
}

// opencodeConfigs lists the files in the order in which they are merged.
func opencodeConfigs(site *client.Site, c *client.Client) []client.Settings {
	if site.Extent == client.NamedFiles {
		return nil
	}
	sources := site.AppendSources(nil, c)
	slices.SortStableFunc(sources, func(a, b client.Source) int { return cmp.Compare(a.Order(a.DefaultScope()), b.Order(b.DefaultScope())) })
	var configs []client.Settings
	for _, source := range sources {
		if doc, err := site.Open(&source); err == nil {
			configs = append(configs, client.Settings{Root: doc.Root, Shown: site.Machine.Display(source.File)})
		}
	}
	return configs
}

type opencodeRule struct {
	client.ToolRule
	pattern string
}

// opencodeRules lists the rules from the weakest to the strongest: those for all agents, then the default agent's own.
func opencodeRules(configs []client.Settings) []opencodeRule {
	agent := "build"
	for _, file := range configs {
		agent = cmp.Or(file.Root.Get("default_agent").Scalar(), agent)
	}
	return append(opencodeRulesUnder(configs, nil), opencodeRulesUnder(configs, document.Route{"agent", agent})...)
}

// opencodeRulesUnder merges as objects do: a pattern that comes again keeps its first place, with the new value.
func opencodeRulesUnder(configs []client.Settings, route document.Route) []opencodeRule {
	var rules []opencodeRule
	places := map[string]int{}
	for _, key := range []string{"tools", "permission"} {
		for _, file := range configs {
			node := file.Root.Get(route.To(key)...)
			fields := node.Members()
			if node.Is(document.String) {
				fields = []document.Field{{Key: "*", Value: node}}
			}
			for _, field := range fields {
				if _, seen := places[field.Key]; !seen {
					places[field.Key] = len(rules)
					rules = append(rules, opencodeRule{pattern: field.Key})
				}
				setting := strings.Join(route.To(key, field.Key), ".") + " in " + file.Shown
				rules[places[field.Key]].ToolRule = client.ToolRule{Hides: opencodeHides(field.Value), Setting: setting}
			}
		}
	}
	return rules
}

// opencodeHides reads a rule's value. Of a map by arguments, only a last item that denies them all hides the tool.
func opencodeHides(value *document.Node) bool {
	if byArguments := value.Members(); len(byArguments) > 0 {
		last := byArguments[len(byArguments)-1]
		return last.Key == "*" && last.Value.Scalar() == "deny"
	}
	return value.IsFalse() || value.Scalar() == "deny"
}

// opencodeMatch knows * and ?. A plain name has no slash, at which path.Match would stop.
func opencodeMatch(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched && !strings.ContainsAny(pattern, `[\`)
}
