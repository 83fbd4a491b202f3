package catalog

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Report masks the entries, as the user's own may hold secrets.
func Report(header report.Header, entries []Entry) *report.Catalog[Entry] {
	entries = report.List(slices.Clone(entries))
	for i := range entries {
		e := &entries[i]
		e.InstallCmd = e.ShownCommand()
		for _, text := range []*string{
			&e.Name, &e.Category, &e.Description, &e.Package, &e.URL, &e.Auth, &e.SourceURL, &e.Version,
			&e.StatsSource, &e.License, (*string)(&e.Toolsets), &e.DeprecatedFor, &e.Notes,
			&e.Unpinned, &e.Withdrawn, &e.ToolsSource, &e.Unlisted, &e.ToolNames, &e.Narrow.Name, &e.Narrow.URL,
		} {
			*text = secret.Mask(*text)
		}
		e.RequiredArgs, e.RequiredEnv = secret.MaskArgs(e.RequiredArgs), secret.MaskArgs(e.RequiredEnv)
		e.Narrow.Args, e.Narrow.Env = secret.MaskArgs(e.Narrow.Args), e.Narrow.ShownEnv()
	}
	return &report.Catalog[Entry]{Header: header, Tools: entries}
}

// ShownCommand is the install command, masked.
func (e Entry) ShownCommand() string {
	line := e.InstallCmd
	if words, err := launch.Split(line); err != nil {
		line = strings.Join(secret.MaskArgs(strings.Split(line, " ")), " ")
	} else if masked := secret.MaskArgs(words); !slices.Equal(words, masked) {
		line = launch.Join(masked)
	}
	return secret.Mask(line)
}

// ShownEnv gives the mode's variables, with the value of any that holds a secret masked.
func (m Mode) ShownEnv() []string {
	shown := slices.Clone(m.Env)
	for i, pair := range shown {
		if name, value, _ := strings.Cut(pair, "="); secret.Inline(name, value) || secret.Mask(value) != value {
			shown[i] = secret.MaskArgs([]string{pair})[0]
		}
	}
	return shown
}

// ScoreReport scores the inputs.
func ScoreReport(header report.Header, inputs Inputs) *report.Score {
	rating, breakdown := Rate(inputs)
	return &report.Score{Header: header, HealthScore: *rating.Score, Classification: rating.Classification, Breakdown: breakdown}
}
