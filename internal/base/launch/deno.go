package launch

import "strings"

// Permission flags take a value only after "=", so they are not here.
const denoValued = `-c --config --import-map --cert --location --seed --ext -L --log-level --preload --conditions --port --host`

func (c *command) readDeno(args []word) {
	options, rest := leadingOptions(args, denoValued)
	launcher := "deno run"
	if len(rest) > 0 && listed("run x serve eval", rest[0].text) {
		launcher = "deno " + rest[0].text
		var more []option
		more, rest = leadingOptions(rest[1:], denoValued)
		options = append(options, more...)
	}
	switch {
	case len(rest) == 0:
		return
	case launcher == "deno eval":
		c.readCode(launcher, rest[0])
		return
	case rest[0].text == "-":
		c.runsInput = true
		return
	}
	c.Package = denoPackage(rest[0], launcher == "deno x")
	if c.Package == nil {
		return
	}
	c.Launcher = launcher
	c.keepOptions(options...)
	c.readServer(false, rest)
}

func denoPackage(w word, npmByDefault bool) *Package {
	scheme, spec, _ := strings.Cut(w.text, ":")
	ecosystem := NPM
	switch {
	case isURL(w.text):
		return urlPackage(w.text, w)
	case scheme == "jsr":
		ecosystem = Other
	case scheme != "npm" && npmByDefault:
		return npmPackage(w)
	case scheme != "npm":
		return nil
	}
	// A sub-path follows the name, or the version if there is one.
	segments := strings.Split(strings.TrimPrefix(spec, "/"), "/")
	keep := 1
	if strings.HasPrefix(segments[0], "@") {
		keep = min(2, len(segments))
	}
	name, version := splitAtVersion(strings.Join(segments[:keep], "/"))
	if name == "" {
		return nil
	}
	return newPackage(ecosystem, name, version, w)
}
