// Package edit decides what install, remove, sync and fix change. It only fills a change.Plan, and writes nothing.
// It never puts a secret, an unpinned download of its own choosing or a flagged package into a file.
package edit

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Refusal is a change that we will not make, as opposed to one that could not be finished.
type Refusal struct{ reason string }

func (r *Refusal) Error() string { return r.reason }

func refusef(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

var mistakef = host.Mistakef

// Editor plans the changes of one command.
type Editor struct {
	machine host.Machine
	options inventory.Options
	judge   judge.Judge
	plan    *change.Plan
	// planned holds each file that has been opened, as the plan would leave it.
	planned map[string]*document.Document
	// incomplete is set once an entry lacks a value that the user must add by hand.
	incomplete bool
	lineage    lineage
	// adoptsManagers is set while "mcpvet run" is meant to fill in an entry's op:// and pass:// values.
	adoptsManagers bool
	// Installs is set where the command itself keeps the package store in step.
	Installs bool
	// Notes are warnings, and steps that the user must take by hand.
	Notes []string
	// Refused lists the entries that are left out, while the others go ahead.
	Refused []report.Refused
	// Unfinished is set where something could not be read or looked up, so that trying again may change more.
	Unfinished bool
}

// New starts on a plan. The options say which entries the command looks at.
func New(j judge.Judge, options inventory.Options, plan *change.Plan) *Editor {
	return &Editor{machine: j.Machine, options: options, judge: j, plan: plan, planned: map[string]*document.Document{},
		lineage: lineage{copied: map[string]*inventory.Server{}}}
}

func (e *Editor) note(notes ...string) {
	for _, note := range notes {
		if masked := secret.Mask(note); masked != "" && !slices.Contains(e.Notes, masked) {
			e.Notes = append(e.Notes, masked)
		}
	}
}

func (e *Editor) notef(format string, args ...any) { e.note(fmt.Sprintf(format, args...)) }

// inventory reads the machine as the plan so far would leave it.
func (e *Editor) inventory() *inventory.Inventory {
	options := e.options
	options.Planned = e.planned
	inv := inventory.Load(e.machine, options)
	if e.followLinks(inv) {
		inv = inventory.Load(e.machine, options)
	}
	return inv
}

// wholeInventory is inventory, whichever clients and scopes the command was narrowed to.
func (e *Editor) wholeInventory() *inventory.Inventory {
	whole := *e
	whole.options.Clients, whole.options.ProjectOnly = nil, false
	return whole.inventory()
}

func (e *Editor) noteSpelling(spelling client.Spelling) {
	e.note(spelling.Notes...)
	e.incomplete = e.incomplete || spelling.Incomplete()
}

// scan judges the machine as the plan so far would leave it.
func (e *Editor) scan() (*inventory.Inventory, []rule.Finding) {
	inv := e.inventory()
	return inv, scan.Findings(inv, scan.Options{Judge: e.judge}).Findings
}

// open reads a file through the plan, which will refuse to write it if it changes from here on.
func (e *Editor) open(source *client.Source) (*document.Document, error) {
	doc, err := e.plan.Read(source.File, document.SyntaxOf(source.File), source.Keep...)
	if err != nil {
		return nil, err
	}
	e.planned[source.File] = doc
	return doc, nil
}

// settingsFile stands for a file that holds a client's settings and no servers.
func settingsFile(path string) *client.Source {
	return &client.Source{Place: &client.Place{}, File: path}
}

func (e *Editor) apply(source *client.Source, edits ...document.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	if err := e.plan.Edit(source.File, document.SyntaxOf(source.File), edits...); err != nil {
		return err
	}
	_, err := e.open(source)
	return err
}

// confirm checks that a file is still as the inventory saw it, before edits that were worked out from that.
func (e *Editor) confirm(file *inventory.File) error {
	doc, err := e.open(file.Source)
	if err == nil && file.Keep != nil && !document.Equal(doc.Root, file.Doc.Root) {
		// The inventory has seen all of a file that was opened for its settings.
		doc, err = e.open(settingsFile(file.File))
	}
	if err == nil && !document.Equal(doc.Root, file.Doc.Root) {
		return &change.ChangedError{Path: e.machine.Display(file.File)}
	}
	return err
}

// confirmAll confirms each file that holds one of the entries and is ours to edit.
func (e *Editor) confirmAll(servers []*inventory.Server) error {
	confirmed := map[*inventory.File]bool{}
	for _, s := range servers {
		if s.Source.Owned() && !confirmed[s.File] {
			if err := e.confirm(s.File); err != nil {
				return err
			}
			confirmed[s.File] = true
		}
	}
	return nil
}

// noteUnreadable warns that a copy may hide in a file that could not be read.
func (e *Editor) noteUnreadable(inv *inventory.Inventory) {
	for _, file := range inv.Files {
		if file.Err != nil {
			e.notef("%s could not be read, and is left as it is: %v", e.machine.Display(file.File), file.Err)
		}
	}
}

// foreign says why an entry is not ours to change, or gives "".
func foreign(s *inventory.Server) string {
	switch {
	case s.Source.Owned():
		return ""
	case s.Scope == client.Plugin:
		return "it comes with a plugin or extension; change it through " + s.Client.Name
	case s.Scope == client.Managed:
		return "it is managed by an administrator"
	}
	return "it is not in a file that mcpvet edits"
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", " ") }

// isPlainName reports whether every client takes that as the name of a server or a header.
func isPlainName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}
