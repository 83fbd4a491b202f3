package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var privilegedContainer = Rule{
	ID: "privileged-container", Severity: High,
	Summary: "runs a container that can take over the host",
	Fires:   "`--privileged`, the engine's socket, the host's root as a mount, and capabilities or namespaces that amount to the same.",
	Quiet:   "A mounted project folder.",
	Why:     "Such a container confines nothing, and often has root on the host.",
	Advice:  "Drop the option with `mcpvet fix --rule privileged-container`, and mount only the folders that the server needs.",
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
		finding := Finding{
			Pos: s.Word(-1).Node.Pos, Message: "the container " + joinAnd(phrases),
			Remedy:  "drop that, and mount only the folders that the server needs",
			Caution: "its container " + joinAnd(phrases) + " now, and stops working if it needs that",
		}
		const mostWords = 500 // each is tried
		if isEditable(s) && s.Launch.Script == nil && !s.Launch.Unsplit && len(s.Args) <= mostWords {
			if args, ok := unprivileged(s.Command, s.Args); ok {
				finding.Remedy, finding.Offer = "drop that", offering(s.Respell(s.Command, args)...)
			}
		}
		return []Finding{finding}
	},
}

// unprivileged drops each option, alone or with its value, that gives a privilege and nothing that the server needs to
// start. It reports whether all privileges are gone.
func unprivileged(command string, args []string) ([]string, bool) {
	was := launch.Parse(command, args).Container
	left := was.Privileges
	for i := min(was.ImageArg, len(args)) - 1; i >= 0; i-- {
		for end := i + 1; end <= min(i+2, len(args)) && strings.HasPrefix(args[i], "-"); end++ {
			// Two options may give the same privilege, so each is judged alone.
			alone := launch.Parse("docker", slices.Concat([]string{"run"}, args[i:end], []string{"image"})).Container
			if alone == nil || len(alone.Privileges) == 0 {
				continue
			}
			fewer := slices.Concat(args[:i], args[end:])
			now := launch.Parse(command, fewer).Container
			if now != nil && now.Image == was.Image && now.Interactive == was.Interactive {
				args, left = fewer, now.Privileges
				break
			}
		}
	}
	return args, len(left) == 0
}
