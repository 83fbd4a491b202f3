package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// underHostedNames words a secret in a variable of "mcpvet run --url" as that in the header or the URL of the plain
// entry, so that its fingerprint stays. Its place and its remedy are those of the variable.
func underHostedNames(s *inventory.Server, written, plain []Finding) []Finding {
	for argument := range s.With(client.Argument) {
		for variable := range s.With(client.Env) {
			at := slices.IndexFunc(written, func(f Finding) bool { return f.Pos == variable.Node.Pos })
			model := slices.IndexFunc(plain, func(f Finding) bool { return f.Pos == argument.Node.Pos })
			if at >= 0 && model >= 0 && slices.Contains(secret.PassedIn(argument.Text), variable.Name) {
				written[at].Subject, written[at].Message = plain[model].Subject, plain[model].Message
				plain = slices.Delete(plain, model, model+1)
			}
		}
	}
	return written
}
