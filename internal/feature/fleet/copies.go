package fleet

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// numberServers gives copies one number. They share a name and a package, or else run the same thing in the same way.
// Two names that the registry lists apart stay apart.
func (r *Registry) numberServers(m host.Machine, setups []setup) {
	named, launched := map[[2]string]int{}, map[[2]string][]int{}
	members := map[int][]setup{}
	for i := range setups {
		s := &setups[i]
		signature := s.Entry.Signature(m)
		name, launch := [2]string{s.label, s.source.key()}, [2]string{signature.Endpoint, signature.Line}
		if strings.Contains(signature.Endpoint+signature.Line, secret.Hidden) {
			// What is masked may be all that tells two accounts apart.
			_, inner := s.Entry.Launch.Unwrap()
			launch[1] += strings.Join(append([]string{s.Entry.Endpoint()}, inner.Args...), "\x00")
		}
		number, found := named[name]
		if !found {
			number = i
			fits := func(n int) bool {
				return !slices.ContainsFunc(members[n], func(other setup) bool { return r.keepsApart(*s, other) })
			}
			if at := slices.IndexFunc(launched[launch], fits); at >= 0 {
				number = launched[launch][at]
			}
		}
		s.server, named[name] = number, number
		members[number], launched[launch] = append(members[number], *s), append(launched[launch], number)
	}
}

// keepsApart tells db-prod from db-dev, and the account at work from one's own.
func (r *Registry) keepsApart(a, b setup) bool {
	_, listsA := r.Find(a.label)
	_, listsB := r.Find(b.label)
	if listsA && listsB || a.Entry.Cwd != b.Entry.Cwd {
		return true
	}
	sameFile := a.Entry.File == b.Entry.File
	return setsOtherwise(a.Entry, b.Entry, sameFile) || setsOtherwise(b.Entry, a.Entry, sameFile)
}

// setsOtherwise reports a variable or header of a that b lacks or has another value for. Clients spell references
// and take credentials each in their own way, so between two files those prove nothing.
func setsOtherwise(a, b *inventory.Server, sameFile bool) bool {
	isLiteral := func(v client.Value) bool { return v.From == "" && !secret.HasReference(v.Text) }
	for _, mine := range a.Values {
		if mine.Role != client.Env && mine.Role != client.Header || mine.Name == "PATH" || !sameFile && !isLiteral(mine) {
			continue
		}
		at := slices.IndexFunc(b.Values, func(v client.Value) bool { return v.Role == mine.Role && v.Name == mine.Name })
		if at < 0 && (sameFile || !secret.SensitiveName(mine.Name)) {
			return true
		}
		if at >= 0 && (sameFile || isLiteral(b.Values[at])) && b.Values[at].Text != mine.Text {
			return true
		}
	}
	return false
}
