package recommend

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// Objection holds a server that was found elsewhere to the rules for the catalog's own. rule is "" if it breaks none.
func Objection(m host.Machine, p Pick) (rule, reason string) { return objection(advisory.On(m), p) }
