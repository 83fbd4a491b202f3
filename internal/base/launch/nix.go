package launch

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

const nixValued = `--extra-experimental-features --experimental-features -f --file --expr -I --include --inputs-from --store
	--log-format --system -j --max-jobs --cores --substituters --extra-substituters --extra-trusted-public-keys`

// readNix reads "nix run", and reports false for the subcommands that only supply a shell's tools.
func (c *command) readNix(args []word) bool {
	options, operands := mixedOptions(withoutNixPairs(args), nixValued)
	operands, runs := subcommand(operands, "run")
	if !runs || len(operands) == 0 || valueOf(options, "-f --file --expr") != "" {
		return false
	}
	c.Package = flakePackage(operands[0])
	if c.Package == nil {
		return false
	}
	c.Launcher, c.Args = "nix run", texts(operands[1:])
	c.readUnknown("nix", operands[1:])
	return true
}

// withoutNixPairs drops the options that take two values.
func withoutNixPairs(args []word) []word {
	for i := 0; i+2 < len(args) && args[i].text != "--"; i++ {
		if listed("--option --override-input --override-flake --arg --argstr", args[i].text) {
			return slices.Concat(args[:i], withoutNixPairs(args[i+3:]))
		}
	}
	return args
}

// flakePackage reads FLAKE[?QUERY][#OUTPUT]; a folder gives nil.
func flakePackage(w word) *Package {
	flake, output, _ := strings.Cut(w.text, "#")
	if isLocalPath(flake) || strings.HasPrefix(flake, "path:") {
		return nil
	}
	if output != "" {
		output = "#" + output
	}
	address, query, _ := strings.Cut(flake, "?")
	settings, _ := url.ParseQuery(query) // what parses is enough
	revision := cmp.Or(settings.Get("rev"), settings.Get("ref"))
	settings.Del("rev")
	var p *Package
	switch forge, repository, _ := strings.Cut(address, ":"); {
	case forge == "github" || forge == "gitlab":
		owner, rest, _ := strings.Cut(repository, "/")
		name, ref, _ := strings.Cut(rest, "/")
		p = gitPackage("https://"+forge+".com/"+owner+"/"+name, cmp.Or(ref, revision), "", w)
		settings.Del("ref")
		p.Versioned = forge + ":" + owner + "/" + name + "/" + versionMark + strings.TrimSuffix("?"+settings.Encode(), "?") + output
	case strings.HasPrefix(forge, "git"):
		p = gitPackage(address, revision, "", w)
		p.Versioned = address + "?" + strings.TrimPrefix(settings.Encode()+"&", "&") + "rev=" + versionMark + output
	case strings.Contains(address, "://"):
		p = urlPackage(w.text, w)
	default:
		name, ref, _ := strings.Cut(address, "/")
		p = newPackage(Other, name+output, cmp.Or(ref, revision), w)
		p.Versioned = name + "/" + versionMark + output
	}
	return p
}
