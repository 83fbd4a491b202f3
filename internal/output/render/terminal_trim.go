package render

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// trim shows what stays and why, and then the figures. They stand just above the steps.
func (v View) trim(c *report.Change) string {
	if c.Trim == nil {
		return ""
	}
	moves := join(c.Trim.Moves, "", func(m report.Move) string {
		return v.detail(m.Name+" in "+m.Client+" is called only in the project "+filepath.Base(m.Project)) + "  " + v.pastable(m.Command)
	})
	return paragraphs(v.section("Spared", v.spared(c.Trim.Spared)), v.section("Could move into one project", moves), v.trimFigures(c.Trim.Clients))
}

// pastable keeps a command on one line.
func (v View) pastable(command string) string { return "  " + v.Cyan(secret.Printable(command)) + "\n" }

// spared has one block for each reason.
func (v View) spared(all []report.Spared) string {
	return join(lists.GroupBy(all, func(s report.Spared) string { return s.Reason }), "", func(alike []report.Spared) string {
		names := join(lists.GroupBy(alike, v.sparedName), ", ", func(copies []report.Spared) string {
			clients := lists.SortedSet(each(copies, func(s report.Spared) string { return s.Client }))
			return v.sparedName(copies[0]) + " (" + strings.Join(clients, ", ") + ")"
		})
		return v.detail(names + ": " + alike[0].Reason)
	})
}

func (v View) sparedName(s report.Spared) string {
	const mostNamed = 2
	switch {
	case len(s.Tools) == 0:
		return s.Name
	case len(s.Tools) > mostNamed && !v.Verbose:
		return tty.Count(len(s.Tools), "tool") + " of " + s.Name
	}
	return strings.Join(s.Tools, " and ") + " of " + s.Name
}

func (v View) trimFigures(clients []report.TrimmedClient) string {
	var rows [][]string
	var deferring, uncounted []string
	for _, c := range clients {
		rows = append(rows, []string{
			c.Client, strconv.Itoa(c.History.Sessions), fromTo(strconv.Itoa(c.Before.Tools), strconv.Itoa(c.After.Tools)),
			fromTo(tty.Thousands(c.Before.Tokens), tty.Thousands(c.After.Tokens)), fromTo(c.Before.Loading, c.After.Loading),
		})
		if c.Before.Tokens != c.After.Tokens && (c.Before.Loading == "deferred" || c.Before.Loading == "mixed") {
			deferring = append(deferring, c.Client)
		}
		if c.Before.Uncounted > 0 {
			uncounted = append(uncounted, tty.Count(c.Before.Uncounted, "server")+" of "+c.Client)
		}
	}
	columns := []tty.Column{{Title: "CLIENT"}, {Title: "SESSIONS", Right: true}, {Title: "TOOLS", Right: true}, {Title: "TOKENS", Right: true}, {Title: "SCHEMAS"}}
	out := v.tableIfAny(columns, rows)
	if len(deferring) > 0 {
		out += v.Wrap("", "", "Deferred schemas are sent only when a tool is needed, so "+strings.Join(deferring, " and ")+" may save far fewer tokens than this.")
	}
	if slices.ContainsFunc(clients, func(c report.TrimmedClient) bool {
		return c.Before.Loading == "deferred" && c.After.Loading == "upfront"
	}) {
		out += v.Wrap("", "", v.Yellow("A client that stops deferring sends the rest in every message, which may cost more than now."))
	}
	if len(uncounted) > 0 {
		out += v.Wrap("", "", "Not counted, for lack of a list of tools: "+strings.Join(uncounted, ", ")+".")
	}
	return out
}

func fromTo(before, after string) string {
	if before == after {
		return before
	}
	return before + " → " + after
}

// waysBack follows the outcome of a trim that was written.
func (v View) waysBack(c *report.Change) string {
	if c.Trim == nil {
		return ""
	}
	back := v.section("Ways back", join(c.Trim.Back, "", v.pastable))
	if c.Trim.Chosen {
		return "\n" + paragraphs(v.trimFigures(c.Trim.Clients), back)
	}
	return "\n" + back
}
