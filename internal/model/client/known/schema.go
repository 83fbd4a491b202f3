package known

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// A schema has every key that a client reads in an entry: in any, in one with a command, and in one with a URL.
type schema struct {
	shared, stdio, remote kinds
}

// kindsFor uses the schema up.
func (s schema) kindsFor(e *client.Entry) kinds {
	want := s.shared
	if e.Transport == client.Stdio {
		maps.Copy(want, s.stdio)
	} else if e.Transport != "" {
		maps.Copy(want, s.remote)
	}
	return want
}

// check refuses each value of the wrong kind, and reports the keys that the client passes over to its owner's surprise.
func (s schema) check(e *client.Entry) {
	// An incomplete entry has one cause already.
	if e.Transport == "" && e.Refused() {
		return
	}
	want := s.kindsFor(e)
	refuseNested(e)
	want.check(e)
	if slices.ContainsFunc(e.Node.Members(), want.lacks) {
		e.NoteMisspelled(slices.Sorted(maps.Keys(want)))
	}
	if e.Transport == client.Stdio {
		want.ignoreUnknown(e, "envFile", "put the variables under "+strconv.Quote(e.EnvKey()))
		want.ignoreUnknown(e, "working_directory", "remove it, and give the server absolute paths")
	}
}

// lacks reports whether a key is unknown to the client, and says nothing of what starts.
func (want kinds) lacks(field document.Field) bool {
	_, known := want[field.Key]
	return !known && !client.IsLaunchKey(field.Key)
}

func (want kinds) ignoreUnknown(e *client.Entry, key, remedy string) {
	if _, known := want[key]; !known && e.Node.Get(key).Scalar() != "" {
		e.Ignore(key, client.Problem{Message: e.Source.Client.Name + " ignores " + strconv.Quote(key), Remedy: remedy})
	}
}
