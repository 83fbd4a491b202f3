package launch

import "strings"

const jbangValued = `-j --java -m --main --deps --repos --cp --class-path -R --runtime-option --java-options -C --compile-option
	--catalog --config --module --javaagent -s --sources --files`

// readJBang reads jbang, which runs a Maven artifact, an address or a catalog's alias. A local file gives no package.
func (c *command) readJBang(args []word) {
	options, rest := leadingOptions(args, jbangValued)
	if after, ok := subcommand(rest, "run"); ok {
		var more []option
		more, rest = leadingOptions(after, jbangValued)
		options = append(options, more...)
	}
	if len(rest) == 0 {
		return
	}
	w := rest[0]
	switch parts := strings.Split(w.text, ":"); {
	case isLocalPath(w.text):
		return
	case isURL(w.text):
		c.Package = urlPackage(w.text, w)
	case len(parts) >= 3:
		name := parts[0] + ":" + parts[1]
		version, _, _ := strings.Cut(parts[2], "@")
		c.Package = newPackage(Other, name, version, w)
		c.Package.Pinned = version != "" && isDigit(version[0]) && only(version, ".-_") && !strings.HasSuffix(version, "SNAPSHOT")
		c.Package.Versioned = name + ":" + versionMark + w.text[len(name)+1+len(version):]
	case strings.Contains(w.text, "@"):
		// The catalog decides what an alias runs, so the line has no place for a version.
		c.Package = newPackage(Other, w.text, "", w)
		c.Package.Versioned = w.text
	default:
		return
	}
	c.Launcher, c.Args = "jbang", texts(rest[1:])
	c.keepOptions(options...)
}
