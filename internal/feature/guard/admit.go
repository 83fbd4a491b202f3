package guard

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// admit applies the machine's policy and the user's own, and gives them. One that lies in the folder where the client
// starts us has no say.
func admit(m host.Machine, entry *inventory.Server) (policy.Layers, error) {
	j, err := judge.Open(m, policy.Choice{WithoutFound: true, WithoutOwn: m.Home == "", Pointed: true}, "")
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, host.Mistakef("your policy cannot be read, so no server starts: %s", cause)
	}
	reason, _ := j.AgainstStart(entry)
	if reason == "" && len(j.Policy) > 0 && entry.Transport == client.Stdio {
		reason = againstVariables(j, entry)
	}
	if reason != "" {
		return nil, Denial{errors.New("it is " + reason + "; mcpvet scan tells more")}
	}
	return j.Policy, nil
}

// againstVariables judges those of our variables that the entry has set. A client passes on the user's too, which a scan
// does not count, so the configs are read to tell them apart, and only where that decides.
func againstVariables(j judge.Judge, entry *inventory.Server) string {
	var env []client.Setting
	for _, pair := range j.Machine.Environ {
		if name, value, _ := strings.Cut(pair, "="); policy.Watches(name) {
			env = append(env, client.Setting{Name: name, Text: value})
		}
	}
	judged := func() string {
		reason, _ := j.AgainstStart(inventory.Proposed(entry.Name, client.Portable{Transport: client.Stdio, Command: entry.Command, Args: entry.Args, Env: env}))
		return reason
	}
	if env == nil || j.Machine.Home == "" || judged() == "" {
		return ""
	}
	own := map[string]bool{}
	for _, s := range inventory.Load(j.Machine, inventory.Options{}).Servers {
		s = s.Merged()
		if guard := s.Guard(); guard != nil && s.Enabled() && (guard.Name == entry.Name || guard.Name == "" && s.IsSameServer(entry)) {
			for _, variable := range rule.Variables(s) {
				own[strings.ToUpper(variable.Name)] = true
			}
		}
	}
	env = slices.DeleteFunc(env, func(setting client.Setting) bool { return !own[strings.ToUpper(setting.Name)] })
	return judged()
}
