package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

func (p *Policy) judgePackage(pkg launch.Package) ruling {
	what := strings.TrimSpace(pkg.Ecosystem + " " + pkg.Name + " " + pkg.Version)
	for _, pattern := range p.deny.packages {
		if covered, _ := pattern.covers(pkg); covered && pattern.names(pkg) {
			r := refusal(pattern.or(p.deny.source), fmt.Sprintf("%s is denied by %q", what, pattern.text), "")
			if pattern.versions != "" {
				r.remedy = "pin a version outside " + pattern.versions
			}
			return r
		}
	}
	for _, pattern := range p.deny.packages {
		if _, known := pattern.covers(pkg); !known && pattern.names(pkg) {
			message := fmt.Sprintf("%s may be a version that %q denies", what, pattern.text)
			return refusal(pattern.or(p.deny.source), message, "pin a version outside "+pattern.versions)
		}
	}
	if p.allow == nil {
		return ruling{}
	}
	var ranges []string
	var first source
	for _, pattern := range p.allow.packages {
		if !pattern.names(pkg) {
			continue
		}
		if covered, _ := pattern.covers(pkg); covered {
			return allowance(pattern.source, what, pattern.text)
		}
		ranges, first = append(ranges, pattern.versions), cmp.Or(first, pattern.source)
	}
	if allowed := strings.Join(ranges, " or "); allowed != "" {
		return refusal(first.or(p.allow.source), what+" is allowed only at "+allowed, "pin a version within "+allowed)
	}
	return refusal(p.allow.source, what+" is not among the allowed packages", "")
}
