package launch

import "strings"

const uvValued = `--from -w --with --with-editable --with-requirements --with-executables-from -p --python -c --constraints --constraint
	-b --build-constraints --overrides --override --env-file --index --default-index -i --index-url --extra-index-url -f --find-links
	--index-strategy --keyring-provider -P --upgrade-package --reinstall-package --refresh-package --resolution --prerelease
	--fork-strategy --exclude-newer --exclude-newer-package -C --config-setting --config-settings --config-settings-package
	--no-build-isolation-package --no-build-package --no-binary-package --link-mode --cache-dir --color --directory --project
	--config-file --allow-insecure-host --trusted-host --python-preference --python-platform --torch-backend --extra --no-extra
	--group --no-group --only-group --package --preview-features`

const pipValued = `--spec --python --pip-args -i --index-url --extra-index-url -f --find-links -r --requirement -c --constraint
	-e --editable -t --target --prefix --root --trusted-host --cache-dir --proxy --with --backend`

func (c *command) readUV(args []word) {
	_, rest := leadingOptions(args, uvValued)
	global := args[: len(args)-len(rest) : len(args)-len(rest)]
	if after, ok := subcommand(rest, "tool", "run"); ok {
		c.readUVTool("uv tool run", append(global, after...))
	} else if after, ok := subcommand(rest, "run"); ok {
		c.readUVRun(append(global, after...))
	} else if len(rest) > 0 && (rest[0].text == "tool" || rest[0].text == "pip") {
		c.readPip("uv "+rest[0].text+" install", rest[1:])
	}
}

func (c *command) readUVTool(launcher string, args []word) {
	options, rest := leadingOptions(args, uvValued)
	c.readPythonTool(launcher, "--from", "@", options, rest)
}

func (c *command) readPipx(args []word) {
	_, rest := leadingOptions(args, "")
	if after, ok := subcommand(rest, "run"); ok {
		options, operands := leadingOptions(after, pipValued)
		c.readPythonTool("pipx run", "--spec", "==", options, operands)
	} else {
		c.readPip("pipx install", rest)
	}
}

func (c *command) readUVEnv(args []word) {
	if after, ok := subcommand(args, "run"); ok {
		options, operands := leadingOptions(after, "--python --binary -w --with")
		c.readPythonTool("uvenv run", "", "==", options, operands)
	}
}

func (c *command) readPip(launcher string, args []word) {
	_, operands := mixedOptions(args, pipValued)
	if specs, ok := subcommand(operands, "install"); ok {
		for _, spec := range specs {
			c.download(pythonPackage(spec, "=="))
		}
		c.installs(launcher, nil)
	}
}

// readPythonTool reads a launcher whose first operand is the package, unless
// sourceFlag names it and the operand is only a command.
func (c *command) readPythonTool(launcher, sourceFlag, separator string, options []option, rest []word) {
	named := false
	for _, o := range options {
		if o.name == sourceFlag && o.valued {
			c.Package, named = pythonPackage(o.value, "=="), true
		}
	}
	if !named && len(rest) > 0 {
		// "uvx python" runs an interpreter, and downloads no package of that name.
		if name, _, _ := strings.Cut(rest[0].text, "@"); isPython(name) {
			named = true
		} else {
			c.Package = pythonPackage(rest[0], separator)
		}
	}
	c.readPythonOptions(launcher, sourceFlag, options)
	if c.Package != nil && len(rest) > 0 {
		if named {
			c.keepCommandName(rest[0].text)
		}
		c.readServer(named, rest)
	}
}

func (c *command) readPythonOptions(launcher, sourceFlag string, options []option) {
	for _, o := range options {
		switch o.name {
		case sourceFlag:
		case "-w", "--with":
			for _, spec := range splitRequirements(o.value) {
				c.download(pythonPackage(spec, "=="))
			}
		case "-p":
			o.name = "--python"
			fallthrough
		default:
			c.keepOptions(o)
		}
	}
	if c.Package == nil {
		c.Options = nil
	} else {
		c.Launcher = launcher
	}
}

// readUVRun reads "uv run", which downloads only --with and a script's URL.
func (c *command) readUVRun(args []word) {
	options, rest := leadingOptions(args, uvValued)
	if len(rest) > 0 && isURL(rest[0].text) {
		c.Package = urlPackage(rest[0].text, rest[0])
	}
	c.readPythonOptions("uv run", "", options)
	if len(rest) == 0 {
		return
	}
	// Of several --with, the one that is run is the server.
	run := CanonicalName(PyPI, rest[0].text)
	if len(rest) > 2 && rest[1].text == "-m" {
		run = CanonicalName(PyPI, rest[2].text)
	}
	for i, extra := range c.Extras {
		if extra.Key() == PyPI+":"+run {
			c.Extras[i], *c.Package = *c.Package, extra
			break
		}
	}
	if c.Package != nil {
		if !isURL(rest[0].text) {
			c.keepCommandName(rest[0].text)
		}
		c.readServer(true, rest)
		return
	}
	inner := c.child()
	inner.read(rest)
	if inner.Package != nil {
		c.addWrapper(Wrapper{Name: "uv"}, len(rest))
		c.adopt(inner)
	} else {
		c.absorb(inner)
	}
}

// splitRequirements cuts --with a,b, but not a[x,y] or a>=1,<2.
func splitRequirements(w word) []word {
	var specs []word
	start, inExtras := 0, false
	for i := range len(w.text) {
		switch w.text[i] {
		case '[', ']':
			inExtras = w.text[i] == '['
		case ',':
			if next := strings.TrimSpace(w.text[i+1:]); !inExtras && next != "" && isAlnum(next[0]) {
				specs = append(specs, word{text: strings.TrimSpace(w.text[start:i]), arg: w.arg})
				start = i + 1
			}
		}
	}
	return append(specs, word{text: strings.TrimSpace(w.text[start:]), arg: w.arg})
}

// splitRequirement cuts "name[extras]==1; marker" into those four parts.
func splitRequirement(spec string) (name, extras, constraint, marker string) {
	if n := strings.IndexByte(spec, ';'); n >= 0 {
		spec, marker = spec[:n], spec[n:]
	}
	spec = strings.TrimSpace(spec)
	end := strings.IndexAny(spec, "[@=<>!~( ")
	if end < 0 {
		return spec, "", "", marker
	}
	name, constraint = spec[:end], strings.TrimSpace(spec[end:])
	if n := strings.IndexByte(constraint, ']'); n > 0 && constraint[0] == '[' {
		extras, constraint = constraint[:n+1], constraint[n+1:]
	}
	return name, extras, strings.Trim(constraint, " ()"), marker
}

// pythonPackage reads a requirement; a file or folder gives nil.
func pythonPackage(w word, separator string) *Package {
	if p, ok := remotePythonPackage(w.text, w); ok {
		return p
	}
	name, _, constraint, _ := splitRequirement(w.text)
	if name == "" || strings.ContainsAny(name, `/\`) && name != "@" || hasExtension(name, "whl gz zip py") {
		return nil
	}
	version := constraint
	if target, ok := strings.CutPrefix(constraint, "@"); ok {
		version, separator = strings.TrimSpace(target), "@"
		if p, ok := remotePythonPackage(version, w); ok && version != "" && (p == nil || !isReference(version)) {
			return p
		}
	} else if target, ok := strings.CutPrefix(constraint, "=="); ok {
		separator = "=="
		target = strings.TrimLeft(target, "= ")
		if !strings.ContainsAny(target, "*,") {
			version = target
		}
	}
	p := newPackage(PyPI, name, version, w)
	p.Separator = separator
	return p
}

// remotePythonPackage reads the specs that name no package of the index.
func remotePythonPackage(spec string, w word) (*Package, bool) {
	if isLocalPath(spec) {
		return nil, true
	}
	if isReference(spec) {
		return newPackage(Other, spec, "", w), true
	}
	scheme, rest, ok := strings.Cut(spec, "://")
	if !ok || !only(scheme, "+") {
		return nil, false
	}
	if !strings.HasPrefix(scheme, "git") && !isRepositoryURL(spec) {
		return urlPackage(spec, w), true
	}
	rest, _, _ = strings.Cut(rest[hostStart(rest):], "#")
	address, ref, _ := strings.Cut(rest, "@")
	address, _, _ = strings.Cut(address, "[")
	return gitPackage(scheme+"://"+address, ref, "@", w), true
}

func isPython(name string) bool {
	return listed("python pythonw pypy py", strings.TrimRight(name, "0123456789."))
}
