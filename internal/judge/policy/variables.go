package policy

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
)

// Watches reports whether a variable can make a launch run other code than its command line says.
func Watches(name string) bool { return setsRegistry(name) || rule.MayLoadCode(name) }

// setsRegistry reports whether a variable says where a launcher downloads from, or names a file that does.
func setsRegistry(name string) bool {
	name = strings.ToUpper(name)
	for _, prefix := range []string{"NPM_CONFIG_", "PNPM_CONFIG_"} {
		if key, found := strings.CutPrefix(name, prefix); found {
			return key == "REGISTRY" || strings.HasSuffix(key, ":REGISTRY") || key == "USERCONFIG" || key == "GLOBALCONFIG"
		}
	}
	switch name {
	case "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "BUN_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY",
		"UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_CONFIG_FILE", "UV_OVERRIDE",
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_CONFIG_FILE":
		return true
	}
	return false
}

// judgeVariable names the variable, and never the host in its value.
func (p *Policy) judgeVariable(v launch.Variable, l launch.Launch) ruling {
	isUnknown := v.Forwarded || secret.HasReference(v.Value)
	remove := "remove " + v.Name + " from the entry"
	switch {
	case setsRegistry(v.Name) && len(l.Packages()) > 0:
		r := p.judgeRegistries(v, isUnknown)
		r.remedy = remove
		return r
	case p.allow == nil || slices.ContainsFunc(p.allow.commands, func(c commandPattern) bool { return c.text == "*" }):
	case rule.LoadsCode(v, l):
		return refusal(p.allow.source, v.Name+" loads code that is not among the allowed", remove)
	case isUnknown && rule.LoadsCodeByOption(v.Name):
		return refusal(p.allow.source, v.Name+" comes from a variable, and may load code that is not among the allowed", remove)
	}
	return ruling{}
}

// judgeRegistries gives the first refusal of a variable's addresses, or else the ruling on the last.
func (p *Policy) judgeRegistries(v launch.Variable, isUnknown bool) (r ruling) {
	urls := strings.FieldsFunc(v.Value, func(r rune) bool { return strings.ContainsRune(" \t\r\n,", r) })
	if isUnknown && len(urls) == 0 {
		urls = []string{""}
	}
	for _, url := range urls {
		to := addressOf(url)
		r = p.judgeHost(to, "the registry that "+v.Name+" sets")
		if r.refuses && !to.known {
			r.message = "the policy limits hosts, and " + v.Name + " does not spell out where packages come from"
		}
		if r.refuses {
			break
		}
	}
	return r
}
