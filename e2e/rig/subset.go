//go:build linux

package rig

import (
	"slices"
	"strings"
)

// basicSlips are the transports, and a sample of keys and variables, for a client that takes only a subset.
const basicSlips = `stdio-plain http-plain sse-plain header-given env-given key-unknown command-missing cwd-absolute
	disabled-true enabled-false shell-secret-variable tilde-command var-env-braces var-env-env-colon
	env-number args-string `

// basicsAnd adds the slips that a text names to the basic ones.
func basicsAnd(names string) []string { return strings.Fields(basicSlips + names) }

func (c Client) takes(slip Slip) bool {
	namesClient := func(step Step) bool { return step.Word == "only" && slices.Contains(strings.Fields(step.Text), c.ID) }
	return c.Subset == nil || slices.Contains(c.Subset, slip.Name) || slices.ContainsFunc(slip.Steps, namesClient)
}
