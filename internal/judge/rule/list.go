package rule

import (
	"github.com/mcpvet/mcpvet/internal/output/report"
)

var riskRules = []*Rule{
	&knownMaliciousPackage, &dangerousCommand, &hardcodedSecret, &sensitiveEnvInline, &inlineShellScript,
	&shellChaining, &codeLoadingVariable, &insecureTransport, &knownVulnerablePackage, &lookalikePackage, &privilegedContainer,
	&unpinnedPackage, &broadFilesystem, &autoApprove, &deprecatedServer, &unreadableAdvisories,
}

var driftRules = []*Rule{&configDrift, &shadowedServer}

// snapshotRules need Facts.Losses.
var snapshotRules = []*Rule{&vanishedServers}

var loadRules = []*Rule{
	&UnreadableConfig, &rejectedSyntax, &invalidEntry, &ignoredConfig, &ineffectiveDisable, &unexpandedVariable, &unresolvedSecret,
	&placeholderValue, &unsplitArgument, &wrongLauncher, &missingCommand, &unsetVariable, &droppedVariable, &portability,
}

// catalogRules run with --catalog, and need Facts.Catalog.
var catalogRules = []*Rule{&catalogDrift, &unverifiedServer, &heavyUnbounded, &globalScope, &unknownServer}

var probeRules = []*Rule{&toolPoisoning, &hiddenCharacters, &invalidSchema, &toolLimit, &ToolChanged, &ToolRemoved, &ToolAdded}

// Group is a list of rules that run together.
type Group struct {
	Name  string
	Rules []*Rule
}

// Groups lists every rule, in the order of the manual.
func Groups() []Group {
	return []Group{
		{"Risk", riskRules},
		{"Drift", driftRules},
		{"Since the last snapshot", snapshotRules},
		{"Will not load", loadRules},
		{"From every probe", probeRules},
		{"With scan --catalog", catalogRules},
		{"With a policy", []*Rule{&PolicyViolation}},
	}
}

// ByID finds a rule, or gives nil.
func ByID(id string) *Rule {
	for _, group := range Groups() {
		for _, r := range group.Rules {
			if r.ID == id {
				return r
			}
		}
	}
	return nil
}

// Manual describes the rule with that id, or all of them for "".
func Manual(header report.Header, id string) *report.Rules {
	rules := &report.Rules{Header: header}
	for _, group := range Groups() {
		for _, r := range group.Rules {
			if id == "" || id == r.ID {
				rules.Rules = append(rules.Rules, report.Rule{
					ID: r.ID, Group: group.Name, Severity: r.Severity,
					Summary: r.Summary, Fires: r.Fires, Quiet: r.Quiet, Why: r.Why, Advice: r.Advice,
				})
			}
		}
	}
	return rules
}
