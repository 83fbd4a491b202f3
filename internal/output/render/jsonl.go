package render

import (
	"bufio"
	"cmp"
	"io"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// WriteJSONL writes one line for each entry. A file without entries gets a line too if it has findings,
// so that what could not be read never looks clean.
func WriteJSONL(w io.Writer, r *report.Report, _ View) error {
	findings := make([][]report.Finding, len(r.Servers))
	var unowned []report.Finding
	for i, owners := range r.Owners() {
		for _, owner := range owners {
			findings[owner] = append(findings[owner], r.Findings[i])
		}
		if len(owners) == 0 {
			unowned = append(unowned, r.Findings[i])
		}
	}
	origins, out := originsOf(r), bufio.NewWriter(w)
	entry := func(s report.Server, findings []report.Finding) report.Entry {
		header := report.Header{Schema: store.Schema("entry", 1), Version: r.Version, GeneratedAt: r.GeneratedAt}
		if origin, merged := origins[s.Machine]; merged {
			header.Version, header.GeneratedAt = origin.Version, origin.GeneratedAt
		}
		for i := range findings {
			findings[i].Machine = ""
		}
		return report.Entry{Header: header, Machine: report.Optional(s.Machine), Name: report.Optional(s.Name), Server: s, Findings: report.List(findings)}
	}
	write := func(s report.Server, findings []report.Finding) error { return writeJSON(out, entry(s, findings), "") }
	for i, s := range r.Servers {
		if err := write(s, findings[i]); err != nil {
			return err
		}
	}
	scopes := map[entryKey]string{}
	for _, file := range r.Files {
		scopes[entryKey{machine: file.Machine, user: file.User, file: file.Path}] = file.Scope
	}
	fileOf := func(f report.Finding) entryKey {
		return entryKey{machine: f.Machine, user: f.User, file: string(f.File)}
	}
	for _, ofFile := range lists.GroupBy(unowned, fileOf) {
		key := fileOf(ofFile[0])
		// A project's broken policy is no config, and so is not among the files.
		row := report.Server{
			Machine: key.machine, User: key.user, Client: string(ofFile[0].Client), Scope: cmp.Or(scopes[key], string(client.Project)), File: key.file,
			Note: "a file, not an entry", Args: []string{}, Env: []report.Variable{}, Headers: []report.Variable{},
		}
		if err := write(row, ofFile); err != nil {
			return err
		}
	}
	for _, answer := range machineRows(r) {
		row := entry(report.Server{
			Machine: string(answer.Machine), Scope: string(client.User),
			Note: "a machine, not an entry", Args: []string{}, Env: []report.Variable{}, Headers: []report.Variable{},
		}, nil)
		row.Changes, row.Silent = answer.Changes, answer.Silent
		if err := writeJSON(out, row, ""); err != nil {
			return err
		}
	}
	return out.Flush()
}

// machineRows holds the answers to --since and --expect.
func machineRows(r *report.Report) (rows []report.Entry) {
	for _, changes := range lists.GroupBy(differences(r), func(d report.Difference) string { return d.Machine }) {
		rows = append(rows, report.Entry{Machine: report.Optional(changes[0].Machine), Changes: changes})
	}
	for _, s := range silent(r) {
		rows = append(rows, report.Entry{Machine: report.Optional(s.Machine), Silent: true})
	}
	return rows
}
