package launch

import (
	"slices"
	"strings"
)

const npmValued = `-p --package -c --call --registry --cache --prefix -C --userconfig --globalconfig --loglevel -w --workspace
	--node-options --script-shell --shell --before --tag --proxy --https-proxy --noproxy --cafile --scope --otp --omit --include
	--min-release-age --fetch-timeout --fetch-retries --install-strategy --node-arg -n --npm --location`

// In pnpm, -c and -w take no value.
const otherManagersValued = `-p --package --registry -C --dir --cwd --filter -F --reporter --loglevel --allow-build --store-dir
	--config --env-file --preload -r --cpu --os --libc`

func valuedFlagsOf(program string) string {
	if program == "npx" || strings.HasPrefix(program, "npm") {
		return npmValued
	}
	return otherManagersValued
}

// readNodeManager reads npm, pnpm, yarn and bun, and reports false for the
// subcommands that only run what is installed.
func (c *command) readNodeManager(name string, args []word) bool {
	options, rest := leadingOptions(args, valuedFlagsOf(name))
	if len(rest) == 0 {
		return false
	}
	verb := rest[0].text
	// Options may stand on either side of the subcommand.
	without := slices.Concat(args[:len(args)-len(rest)], rest[1:])
	switch {
	case name == "npm" && (verb == "exec" || verb == "x"):
		c.readNodeRunner("npm exec", without)
	case name == "bun" && verb == "x":
		c.readNodeRunner("bunx", without)
	case verb == "dlx" && (name == "pnpm" || name == "yarn"):
		c.readNodeRunner(name+" dlx", without)
	case listed("install i add", verb):
		_, specs := mixedOptions(rest[1:], valuedFlagsOf(name))
		for _, spec := range specs {
			c.download(npmPackage(spec))
		}
		c.installs(name+" install", options)
	default:
		return false
	}
	return true
}

// installs names the launcher of a command that installs and runs nothing.
func (c *command) installs(launcher string, options []option) {
	if c.Package == nil {
		return
	}
	c.Launcher, c.Args = launcher, nil
	c.keepOptions(options...)
}

func (c *command) readNodeRunner(launcher string, args []word) {
	read := leadingOptions
	if launcher == "npm exec" {
		read = mixedOptions // unlike npx, npm takes every flag before "--"
	}
	options, rest := read(args, valuedFlagsOf(launcher))
	var specs, call []word
	offline := false
	for _, o := range options {
		switch {
		case (o.name == "-p" || o.name == "--package") && o.valued:
			specs = append(specs, o.value)
		case (o.name == "-c" || o.name == "--call") && o.valued:
			call = []word{o.value}
		case o.name == "-c" || o.name == "--shell-mode":
			call = rest
		case o.name == "--no" || o.name == "--no-install" || o.name == "--no-yes":
			offline = true
		case (o.name == "--yes" || o.name == "-y") && launcher != "bunx":
			// To npm these are all one setting, and the last one counts.
			offline = o.value.text == "false"
		default:
			c.keepOptions(o)
		}
	}
	named := len(specs) > 0
	if !named && len(rest) > 0 && (len(call) == 0 || valuedFlagsOf(launcher) != npmValued) {
		specs = rest[:1]
	}
	if named && len(rest) > 0 {
		// Among several packages, the server is the one that the command is named after.
		if i := slices.IndexFunc(specs, func(spec word) bool { return suppliesCommand(spec, rest[0].text) }); i > 0 {
			specs[0], specs[i] = specs[i], specs[0]
		}
	}
	for _, spec := range specs {
		if !offline {
			c.download(npmPackage(spec))
		}
	}
	if c.Package == nil {
		c.Options = nil
	} else {
		c.Launcher = launcher
		c.PrefersLocal = c.Package.Ecosystem == NPM && listed("npx npm bunx", strings.TrimSuffix(launcher, " exec"))
	}
	switch {
	case len(call) > 0:
		c.setScript(launcher+" -c", strings.Join(texts(call), " "))
		c.Args = c.readAside(call...).Args
	case len(rest) > 0 && c.Package != nil:
		if named {
			c.keepCommandName(rest[0].text)
		}
		c.readServer(named, rest)
	case len(rest) > 0:
		c.readBridge(ProgramName(rest[0].text), rest[1:])
	}
}

func suppliesCommand(spec word, program string) bool {
	name, _ := splitAtVersion(spec.text)
	return Package{Name: name}.baseName() == program
}

// npmPackage reads a spec as npm does; a file or folder gives nil.
func npmPackage(w word) *Package {
	spec := strings.TrimPrefix(w.text, "npm:")
	if p, ok := remoteNPMPackage(spec, w); ok {
		return p
	}
	name, version := splitAtVersion(spec)
	if target, ok := strings.CutPrefix(version, "npm:"); ok {
		name, version = splitAtVersion(target)
	} else if version != "" && !isReference(version) && !strings.HasPrefix(version, "~") {
		if p, ok := remoteNPMPackage(version, w); ok {
			return p
		}
	}
	if name == "" {
		return nil
	}
	return newPackage(NPM, name, version, w)
}

// remoteNPMPackage reads the specs that name no package of the registry.
func remoteNPMPackage(spec string, w word) (*Package, bool) {
	if isLocalPath(spec) {
		return nil, true
	}
	if isReference(spec) {
		return newPackage(Other, spec, "", w), true
	}
	address, ref, _ := strings.Cut(spec, "#")
	scheme, path, _ := strings.Cut(address, ":")
	switch scheme {
	case "github", "gitlab":
		return gitPackage("https://"+scheme+".com/"+path, ref, "#", w), true
	case "bitbucket":
		return gitPackage("https://bitbucket.org/"+path, ref, "#", w), true
	case "gist":
		return gitPackage("https://gist.github.com/"+path, ref, "#", w), true
	case "git", "git+https", "git+http", "git+ssh", "ssh":
		return gitPackage(scpToURL(address), ref, "#", w), true
	case "http", "https":
		if isRepositoryURL(address) {
			return gitPackage(address, ref, "#", w), true
		}
		return urlPackage(spec, w), true
	case "jsr":
		name, version := splitAtVersion(path)
		return newPackage(Other, name, version, w), true
	case "link", "workspace":
		return nil, true
	}
	switch {
	case strings.HasPrefix(scheme, "git@") && strings.Contains(scheme, ".") && path != "":
		return gitPackage("ssh://"+scheme+"/"+path, ref, "#", w), true
	case strings.Contains(address, "@"):
		return nil, false
	case strings.Count(address, "/") == 1 && !hasExtension(address, "js mjs cjs ts tgz gz"):
		return gitPackage("https://github.com/"+address, ref, "#", w), true
	}
	return nil, strings.ContainsAny(address, `/\`) || hasExtension(address, "tgz gz tar")
}

// scpToURL mends git+ssh://git@host:owner/repo, which npm accepts.
func scpToURL(address string) string {
	if rest, ok := strings.CutPrefix(address, "git+ssh://git@"); ok {
		if host, path, ok := strings.Cut(rest, ":"); ok && path != "" && !isDigit(path[0]) {
			return "ssh://" + host + "/" + path
		}
	}
	return address
}

func isRepositoryURL(address string) bool {
	_, rest, _ := strings.Cut(strings.TrimRight(bareURL(address), "/"), "://")
	host, path, _ := strings.Cut(rest, "/")
	return strings.HasSuffix(path, ".git") || listed("github.com gitlab.com bitbucket.org", host) && strings.Count(path, "/") == 1
}

// splitAtVersion cuts name@version, where a leading @ opens a scope.
func splitAtVersion(spec string) (name, version string) {
	first := min(1, len(spec))
	name, version, _ = strings.Cut(spec[first:], "@")
	return spec[:first] + name, version
}
