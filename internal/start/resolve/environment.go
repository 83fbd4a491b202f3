package resolve

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// readOwnVariables takes the envFile, and then the entry's own variables.
func (r *resolver) readOwnVariables() {
	r.Own = map[string]string{}
	if r.entry.EnvFile != "" {
		r.readEnvFile()
	}
	for variable := range r.entry.With(client.Env) {
		// No other variable bears on what the scan looks for.
		if r.scanning && !strings.EqualFold(variable.Name, "PATH") {
			continue
		}
		if variable.Node.Is(document.Null) {
			delete(r.Own, variable.Name)
		} else if text, present := r.value(variable); present && !r.entry.Client.Drops(variable.Name) {
			r.Own[variable.Name] = text
		}
	}
}

func (r *resolver) readEnvFile() {
	e := r.entry
	path := within(cmp.Or(e.Project, r.start, r.machine.Project), r.expand(client.Folder, e.EnvFile))
	// A checkout's file has no say in what the scan makes of the user's entry.
	if r.scanning && host.Holds(r.machine.Project, path) && !e.Checkout && r.machine.Project != r.machine.Home {
		return
	}
	variables, err := document.ReadDotEnv(path)
	if errors.Is(err, fs.ErrNotExist) && !isOpen(path) {
		r.lacks = "its envFile does not exist: " + e.EnvFile
	}
	if unread, ok := errors.AsType[*document.Error](err); ok {
		r.Unknown = append(r.Unknown, "cannot read its envFile "+e.EnvFile+": "+unread.Cause)
	} else if err != nil {
		r.Unknown = append(r.Unknown, "cannot read its envFile "+e.EnvFile)
	}
	for name, value := range variables {
		r.Own[name] = value
		r.AddVariable(name, value)
	}
}

// environment is what the client passes on, under what the entry sets.
func (r *resolver) environment() []string {
	c, m := r.entry.Client, r.machine
	env := map[string]string{}
	set := func(name, value string) {
		if m.OS == host.Windows {
			maps.DeleteFunc(env, func(other, _ string) bool { return strings.EqualFold(other, name) })
		}
		env[name] = value
	}
	for _, pair := range m.ChildEnviron() {
		name, value, _ := strings.Cut(pair, "=")
		// A shell's idea of the working directory would point back into the checkout.
		if name == "" || name == "PWD" || !r.entry.Passes(name, value, m.OS) {
			continue
		}
		set(name, value)
		r.AddInherited(pair)
	}
	maps.Copy(env, r.entry.Provided)
	if c.ProjectVariable != "" {
		set(c.ProjectVariable, r.start)
	}
	for variable := range r.entry.With(client.Env) {
		if variable.Node.Is(document.Null) {
			delete(env, variable.Name)
		}
	}
	for name, value := range r.Own {
		set(name, value)
	}
	if path := r.serverPath(); path != "" || r.lacksShellPath() {
		set("PATH", path)
	}
	return Pairs(env)
}

// Pairs lists values as NAME=value, sorted.
func Pairs(values map[string]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, name+"="+values[name])
	}
	return list
}
