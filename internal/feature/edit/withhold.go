package edit

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// refuseSecretInLine stops a secret in the arguments or the URL from reaching a copy that does not have it already.
func refuseSecretInLine(origin *inventory.Server, server client.Portable, to *inventory.Server) error {
	words := append([]string{server.Command, server.URL}, server.Args...)
	for _, header := range server.Headers {
		words = append(words, "--header", header.Name+":"+header.Text)
	}
	named := secret.InlineInArgs(words)
	for i, word := range words {
		isSecret := origin.Mask(word) != word || len(disabled.SealedIn(word)) > 0 || slices.ContainsFunc(named, func(n secret.Named) bool { return n.Arg == i })
		if isSecret && (to == nil || !slices.ContainsFunc(to.Values, func(v client.Value) bool { return v.Text == word })) {
			return refusef("the %s entry of %s holds a secret in its command line or URL, which sync never spreads; move it to a variable first", origin.Client.ID, origin.Label())
		}
	}
	return nil
}

// noteWithheld names the variables that now stand for the origin's literal secrets.
func (e *Editor) noteWithheld(origin *inventory.Server, kept func(client.Value) bool) {
	for _, value := range origin.Merged().Plain().Values {
		isSetting := value.Role == client.Env || value.Role == client.Header
		if isSetting && isLiteralSecret(origin, value) && (kept == nil || !kept(value)) {
			e.notef("the literal secret in %s is not copied; export it as %s", value.Name, rule.VariableFor(origin, value, value.Name))
		}
	}
}

// isLiteralSecret errs on the side of caution: a value that looks at all like a secret is not copied.
func isLiteralSecret(s *inventory.Server, value client.Value) bool {
	return value.From == "" && (secret.Inline(value.Name, value.Text) || s.Mask(value.Text) != value.Text || len(disabled.SealedIn(value.Text)) > 0 ||
		secret.MaskArgs([]string{value.Text})[0] != value.Text && !secret.HasReference(value.Text))
}
