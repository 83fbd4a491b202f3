package launch

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// Container is what "docker run" and its kin give a container.
type Container struct {
	Privileges   []string // phrases such as "--privileged" or "mounts the host's root"
	Mounts       []string // the host paths and volumes that it sees
	UnknownFlags []string // flags before the image that the engine does not have
	Interactive  bool     // standard input stays open
	Image        string   // as written
	ImageArg     int      // index of the argument that holds Image
}

func (c *command) readEngine(engine string, args []word) {
	global, rest := leadingOptions(args, engineGlobalValued)
	if after, ok := subcommand(rest, "container"); ok {
		rest = after
	}
	if after, ok := subcommand(rest, "run"); ok {
		c.keepOptions(global...)
		c.readRun(engine, after)
	} else if after, ok := subcommand(rest, "exec"); ok {
		c.readExec(engine, after)
	}
}

func (c *command) readRun(engine string, args []word) {
	c.Container = &Container{}
	options, rest := c.Container.readFlags(engine, args)
	var entrypoint []word
	pulls := true
	for _, o := range options {
		c.Container.apply(o)
		switch o.name {
		case "--interactive", "--rm", "--quiet", "--name":
			continue
		case "--env":
			o.value.text = c.setContainerVariable(o.value.text)
		case "--entrypoint":
			entrypoint = []word{o.value}
		case "--pull":
			pulls = o.value.text != "never"
		case "--rootfs":
			pulls = false
		case "--net":
			o.name = "--network"
		}
		c.Options = append(c.Options, o.String())
	}
	slices.Sort(c.Options) // their order means nothing to the engine
	if len(rest) == 0 {
		return
	}
	c.Container.Image, c.Container.ImageArg = rest[0].text, rest[0].arg
	if pulls {
		c.Package = imagePackage(rest[0])
	}
	if c.Package != nil {
		c.Launcher, c.Args = engine, texts(rest[1:])
		c.readBridge(c.Package.baseName(), rest[1:])
	}
	c.readInside(append(entrypoint, rest[1:]...))
}

func (c *command) readExec(engine string, args []word) {
	options, rest := (&Container{}).readFlags(engine, args)
	for _, o := range options {
		if o.name == "--env" {
			c.setContainerVariable(o.value.text)
		}
	}
	if len(rest) < 2 {
		return
	}
	c.readInside(rest[1:])
	if c.Package != nil {
		c.Launcher = engine + " exec"
	}
}

// readInside adds what the command given to a container downloads and runs.
func (c *command) readInside(words []word) {
	if len(words) > 0 && !isFlag(words[0].text) {
		inner := c.child()
		inner.read(words)
		c.absorb(inner)
	}
}

func (c *command) setContainerVariable(setting string) (name string) {
	name, value, assigned := strings.Cut(setting, "=")
	c.Env = append(c.Env, Variable{Name: name, Value: value, Forwarded: !assigned})
	return name
}

// readFlags reads up to the image, and returns every flag by its long name.
func (k *Container) readFlags(engine string, args []word) (options []option, rest []word) {
	for len(args) > 0 && isFlag(args[0].text) {
		w := args[0]
		args = args[1:]
		if w.text == "--" {
			break
		}
		group := []option{{name: w.text}}
		if !strings.HasPrefix(w.text, "--") {
			group = shortFlags(w)
		} else if name, value, ok := strings.Cut(w.text, "="); ok {
			group[0] = option{name, word{text: value, arg: w.arg}, true}
		}
		o := &group[len(group)-1]
		takesValue := false
		switch {
		case listed(dockerSwitches, o.name) || engine != "docker" && listed(otherEnginesSwitches, o.name):
		case listed(dockerValued, o.name) || engine != "docker" && listed(otherEnginesValued, o.name):
			takesValue = true
		default:
			name, _, _ := strings.Cut(o.name, " ") // the rest may be a secret
			k.UnknownFlags = lists.AppendNew(k.UnknownFlags, name)
			takesValue = opensWithValue(args)
		}
		if takesValue && !o.valued && len(args) > 0 {
			o.value, o.valued, args = args[0], true, args[1:]
		}
		options = append(options, group...)
	}
	return options, args
}

// shortFlags expands -it, -eNAME=value and -p=80.
func shortFlags(w word) []option {
	var group []option
	for i := 1; i < len(w.text); i++ {
		name, rest := longFlags[w.text[i]], w.text[i+1:]
		if name == "" {
			unknown, value, valued := strings.Cut(w.text, "=")
			return []option{{unknown, word{text: value, arg: w.arg}, valued}}
		}
		if rest != "" && (rest[0] == '=' || !listed(dockerSwitches, name)) {
			return append(group, option{name, word{text: strings.TrimSpace(strings.TrimPrefix(rest, "=")), arg: w.arg}, true})
		}
		group = append(group, option{name: name})
	}
	return group
}

// opensWithValue guesses whether the word after an unknown flag is its value
// rather than the image.
func opensWithValue(args []word) bool {
	if len(args) < 2 || isFlag(args[0].text) {
		return false
	}
	first := imageLikeness(args[0].text)
	if first == 0 {
		return true
	}
	later := args[1:min(len(args), 32)]
	return slices.ContainsFunc(later, func(w word) bool { return imageLikeness(w.text) > first }) ||
		first == 1 && imageLikeness(args[1].text) == 1 && !strings.Contains(args[0].text, "mcp")
}

// imageLikeness is 0 for what cannot be an image, 1 for a bare name, and more
// for a name with an owner or a tag.
func imageLikeness(text string) int {
	name, _, _ := strings.Cut(text, ":")
	switch {
	case text == "" || !isAlnum(text[0]) || !only(text, "./:@_-") || strings.Contains(text, "://") || name != strings.ToLower(name) ||
		strings.Trim(name, "0123456789.") == "" && !strings.Contains(text, "/"):
		return 0
	case strings.Contains(text, "/"):
		return 3
	case name != text || strings.Contains(text, "mcp"):
		return 2
	}
	return 1
}

// imagePackage reads an image's name; an ID or a local build gives nil.
func imagePackage(w word) *Package {
	if w.text == "" || strings.HasPrefix(w.text, "sha256:") || isHash(w.text, 64) || isHash(w.text, 12) || strings.HasPrefix(w.text, "localhost/") {
		return nil
	}
	name, digest, _ := strings.Cut(w.text, "@")
	version, depth := "", 0
	for i := len(name) - 1; i > 0 && (depth > 0 || name[i] != '/'); i-- {
		switch name[i] {
		case '}':
			depth++
		case '{':
			depth--
		case ':':
			if depth == 0 {
				name, version, i = name[:i], name[i+1:], 0
			}
		}
	}
	if name == "" {
		return nil
	}
	return newPackage(OCI, name, cmp.Or(digest, version), w)
}

const mountsSocket = "mounts the engine's socket"

func (k *Container) apply(o option) {
	value := o.value.text
	switch o.name {
	case "--interactive":
		k.Interactive = value != "false"
	case "--privileged":
		k.grantIf(value != "false", o.name)
	case "--use-api-socket":
		k.grantIf(value != "false", mountsSocket)
	case "--pid":
		k.grantIf(value == "host", "--pid host")
	case "--cap-add":
		for capability := range strings.SplitSeq(strings.ToUpper(value), ",") {
			capability = strings.TrimPrefix(capability, "CAP_")
			k.grantIf(listed("ALL SYS_ADMIN SYS_MODULE", capability), "--cap-add "+capability)
		}
	case "--volume":
		k.mount(volumeSource(value))
	case "--mount":
		k.mount(keyedSource(value))
	}
}

func (k *Container) grantIf(granted bool, privilege string) {
	if granted {
		k.Privileges = lists.AppendNew(k.Privileges, privilege)
	}
}

func (k *Container) mount(source string) {
	if source == "" {
		return
	}
	k.Mounts = append(k.Mounts, source)
	source = path.Clean(strings.ReplaceAll(source, `\`, "/"))
	k.grantIf(source == "/" || len(source) == 2 && source[1] == ':', "mounts the host's root")
	k.grantIf(listed("/run /var/run /run/podman /run/containerd", source) ||
		listed("docker.sock docker.sock.raw docker.raw.sock podman.sock containerd.sock crio.sock docker_engine", path.Base(source)), mountsSocket)
}

// volumeSource finds the source in source:target:options, minding drives and ${env:HOME}.
func volumeSource(spec string) string {
	depth := 0
	for i := range len(spec) {
		switch spec[i] {
		case '{':
			depth++
		case '}':
			depth--
		case ':':
			slashedDrive := strings.HasPrefix(spec[i:], ":/") && strings.Contains(spec[i+1:], ":/")
			drive := i == 1 && isAlnum(spec[0]) && (strings.HasPrefix(spec[i:], `:\`) || slashedDrive)
			if depth == 0 && !drive {
				return spec[:i]
			}
		}
	}
	return ""
}

func keyedSource(spec string) (source string) {
	for field := range strings.SplitSeq(spec, ",") {
		if key, value, _ := strings.Cut(field, "="); listed("src source", strings.ToLower(key)) {
			source = value
		}
	}
	return source
}
