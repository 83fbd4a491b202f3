package catalog

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// identify fills in what an entry runs from its InstallCmd, for files that give no more than that.
func (e *Entry) identify() {
	e.Ecosystem = Other
	words, l := parseCommand(e.InstallCmd)
	switch {
	case l.RemoteURL != "":
		e.Ecosystem, e.URL = Remote, l.RemoteURL
	case l.Package != nil:
		t, err := target.OfPackage(*l.Package)
		if err != nil {
			return
		}
		e.Ecosystem, e.Package = string(t.Kind), t.Name
		if t.Kind == target.OCI {
			e.Version = t.Version
			if t.Digest != "" || !launch.IsExact(launch.OCI, e.Integrity) {
				e.Integrity = t.Digest
			}
		} else if l.Package.Pinned {
			e.Version = cmp.Or(e.Version, t.Version)
		}
		if e.RequiredArgs == nil {
			e.RequiredArgs = l.Args
		}
	case len(words) == 0 && e.URL != "":
		e.Ecosystem = Remote
	case len(words) == 1 && strings.Contains(words[0], "://"):
		e.Ecosystem, e.URL = Remote, words[0]
	}
}

// Launch is what the entry's InstallCmd does.
func (e Entry) Launch() launch.Launch {
	_, l := parseCommand(e.InstallCmd)
	return l
}

// parseCommand also reads placeholders like <path>, which people leave unquoted and a shell would take for redirects.
func parseCommand(line string) ([]string, launch.Launch) {
	words, err := launch.Split(line)
	if err != nil && !strings.ContainsAny(line, ";|&`") {
		words = strings.Fields(line)
	}
	if len(words) == 0 {
		return nil, launch.Launch{}
	}
	return words, launch.Parse(words[0], words[1:])
}

// standardCommand is how the entry is started where its file does not say; "" if that is unknown.
func (e *Entry) standardCommand() string {
	t, err := e.Target()
	if err != nil {
		return ""
	}
	if t.Kind == target.URL {
		return t.Name
	}
	return launch.Join(t.Command(e.RequiredEnv, e.RequiredArgs))
}

// PinnedTo gives the entry's release at another version or digest, whose hash has been checked.
// The rest of its command stays as it is.
func (e Entry) PinnedTo(t target.Target, integrity string) Release {
	release := Release{Version: t.Version, Integrity: integrity, Trust: Verified}
	if l := e.Launch(); l.Package != nil {
		if at := wordIndex(e.InstallCmd, l.Package.Spec); at >= 0 {
			pinned := l.Package.WithVersion(cmp.Or(t.Digest, t.Version))
			release.InstallCmd = e.InstallCmd[:at] + pinned + e.InstallCmd[at+len(l.Package.Spec):]
			return release
		}
	}
	e.Release = release
	release.InstallCmd = e.standardCommand()
	return release
}

// wordIndex finds spec where it is a whole word, or a flag's whole value.
func wordIndex(line, spec string) int {
	word, err := regexp.Compile(`[ ="']` + regexp.QuoteMeta(spec) + `([ "']|$)`)
	if err != nil || !word.MatchString(line) {
		return -1
	}
	return word.FindStringIndex(line)[0] + 1
}
