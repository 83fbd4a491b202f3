package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var privilegedContainer = Rule{
	ID: "privileged-container", Severity: High,
	Summary: "runs a container that can take over the host",
	Fires:   "`--privileged`, the engine's socket, the host's root as a mount, and capabilities or namespaces that amount to the same.",
	Quiet:   "A mounted project folder.",
	Why:     "Such a container confines nothing, and often has root on the host.",
	Advice:  "Drop the option, and mount only the folders that the server needs.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		container := s.Launch.Container
		if container == nil || len(container.Privileges) == 0 {
			return nil
		}
		phrases := slices.Clone(container.Privileges)
		for i, phrase := range phrases {
			if strings.HasPrefix(phrase, "-") {
				phrases[i] = "runs with " + phrase
			}
		}
		return []Finding{{
			Pos: s.Word(-1).Node.Pos, Message: "the container " + joinAnd(phrases),
			Remedy: "drop that, and mount only the folders that the server needs",
		}}
	},
}
