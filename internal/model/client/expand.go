package client

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Expand fills in a value as the entry's client would. What it cannot know stays as written and is returned
// too. The result may hold secrets that were never in the file.
func (e *Entry) Expand(m host.Machine, role Role, text string) (expanded string, unknown []Reference) {
	v := e.Dialect().Variables
	if v.TildeIn(role) {
		text = ExpandTilde(m, text)
	}
	expanded = replace(text, e.References(text), func(ref Reference, written string) string {
		if ref.Style == EnvColon && v.Expands&(EnvColon|CurlyEnv) == CurlyEnv {
			// To such a client, ${env:X} is a dollar sign before {env:X}.
			value, _ := e.Expand(m, role, written[1:])
			return "$" + value
		}
		if !e.Expands(ref, role, m.OS) {
			return written
		}
		value, known := e.Lookup(m, role, ref)
		switch {
		case known:
			return value
		case ref.Style&Environment == 0 || v.Unset == 0:
			unknown = append(unknown, ref)
		case v.Unset == Vanishes:
			return ""
		}
		return written
	})
	if v.Again != nil && (role == Env || role == Header) {
		expanded = v.Again(m, expanded)
	}
	return expanded, unknown
}

// Lookup finds the value on this machine of a reference in a value of that role.
func (e *Entry) Lookup(m host.Machine, role Role, ref Reference) (value string, known bool) {
	if value, provided := e.Provided[ref.Name]; provided {
		return value, true
	}
	v := e.Dialect().Variables
	// One of the entry's variables is never filled in from another, so this cannot go round in a circle.
	if role != Env && (v.OwnOnly || v.OwnFirst && role != URL && role != Header) {
		if own := e.variable(ref.Name); own != nil && own.From == "" {
			value, _ := e.Expand(m, Env, own.Text)
			return value, true
		}
	}
	switch {
	case ref.Style&(Environment|Secrets) != 0:
		value, set := m.LookupEnv(ref.Name)
		if slices.Contains(v.Private, ref.Name) {
			value, set = "", false
		}
		if value == "" && (!set || !v.KeepsEmpty) && (ref.Style == Defaulted || ref.Default != "") {
			return ref.Default, true
		}
		return value, set
	case ref.Style == Editor:
		return e.editorValue(m, ref.Name)
	case ref.Style&(File|CurlyFile) != 0:
		text, err := document.ReadText(e.ReferencedFile(m, ref))
		return strings.TrimSpace(text), err == nil
	}
	return "", false
}

// ReferencedFile is the path of the file that a file reference inserts.
func (e *Entry) ReferencedFile(m host.Machine, ref Reference) string {
	path := ExpandTilde(m, ref.Name)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(e.Source.File), path)
}

func (e *Entry) editorValue(m host.Machine, name string) (string, bool) {
	folder := cmp.Or(e.Project, m.Project)
	switch name {
	case "workspaceFolder", "workspaceRoot", "cwd":
		return folder, folder != ""
	case "workspaceFolderBasename":
		return filepath.Base(folder), folder != ""
	case "userHome":
		return m.Home, true
	case "pathSeparator", "/":
		return string(os.PathSeparator), true
	}
	return "", false
}

// ExpandTilde puts the home folder in place of a leading ~.
func ExpandTilde(m host.Machine, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return m.Home + path[1:]
	}
	return path
}

// Provide adds a variable that the client supplies to this entry.
func (e *Entry) Provide(name, value string) {
	// The entries of one source share a map.
	e.Provided = maps.Collect(maps.All(e.Provided))
	e.Provided[name] = value
}
