package edit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// gate refuses a server that a scan would rate critical or high, wherever it is written.
func gate(m host.Machine, name string, server client.Portable) error {
	entry := map[string]any{"command": server.Command, "args": append([]string{}, server.Args...), "env": settingsMap(server.Env)}
	if server.Transport != client.Stdio {
		entry = map[string]any{"url": server.URL, "headers": settingsMap(server.Headers)}
	}
	text, err := json.Marshal(map[string]any{"mcpServers": map[string]any{name: entry}})
	if err != nil {
		return err
	}
	doc, err := document.Parse(text, document.JSON)
	if err != nil {
		return err
	}
	file := m.Abs("candidate.json")
	inv := inventory.Load(m, inventory.Options{Files: []string{file}, Planned: map[string]*document.Document{file: doc}})
	var reasons []string
	for _, finding := range rule.Scan(inv) {
		if finding.Severity >= rule.High {
			reasons = append(reasons, describe(finding))
		}
	}
	if len(reasons) > 0 {
		return refusef("%s is refused:\n%s", inv.Servers[0].Label(), strings.Join(reasons, "\n"))
	}
	return nil
}

func describe(finding rule.Finding) string {
	return fmt.Sprintf("%s %s: %s", finding.Severity, finding.Rule.ID, finding.Message)
}

func settingsMap(settings []client.Setting) map[string]string {
	texts := map[string]string{}
	for _, setting := range settings {
		texts[setting.Name] = setting.Text
	}
	return texts
}

// review scans the planned entries of that name. The policy may refuse them, and other findings become notes.
func (e *Editor) review(name string) error {
	result, err := e.scan()
	if err != nil {
		return err
	}
	isOurs := func(s *inventory.Server) bool {
		return s != nil && s.Name == name && e.plan.Changes(s.File.File)
	}
	for _, finding := range result.Findings {
		switch {
		case isOurs(finding.Server) && finding.Rule == &rule.PolicyViolation && finding.Severity >= rule.High:
			return refusef("%s is refused:\n%s", finding.Name, describe(finding))
		case finding.Rule.ID == "config-drift" && e.incomplete:
			// A note already says what to add, and the finding's own remedy, another sync, would not help.
		case isOurs(finding.Server) || slices.ContainsFunc(finding.Related, func(r rule.Related) bool { return isOurs(r.Server) }):
			e.note(fmt.Sprintf("%s: %s; %s", finding.Rule.ID, finding.Message, finding.Remedy))
		}
	}
	return nil
}
