package launch

import "strings"

const (
	dotnetValued   = `--version --source --add-source --configfile -v --verbosity --framework`
	dotnetSwitches = `-y --yes --prerelease --interactive --allow-roll-forward --ignore-failed-sources --no-http-cache --disable-parallel`
)

func (c *command) readDotnet(args []word) {
	if rest, ok := subcommand(args, "tool", "exec"); ok {
		c.readDotnetTool("dotnet tool exec", rest)
	} else if rest, ok := subcommand(args, "dnx"); ok {
		c.readDotnetTool("dnx", rest)
	}
}

// readDotnetTool reads a NuGet tool. The launcher takes the options it knows
// wherever they stand, and hands the others to the tool.
func (c *command) readDotnetTool(launcher string, args []word) {
	var operands []word
	version := ""
	for len(args) > 0 {
		if args[0].text == "--" {
			operands = append(operands, args[1:]...)
			break
		}
		o, rest := nextOption(args, dotnetValued)
		switch {
		case o.name == "--version":
			version = o.value.text
		case listed(dotnetValued, o.name) || listed(dotnetSwitches, o.name):
			c.keepOptions(o)
		default:
			operands = append(operands, args[0])
		}
		args = rest
	}
	if len(operands) == 0 || isFlag(operands[0].text) {
		return
	}
	name, attached, ok := strings.Cut(operands[0].text, "@")
	if ok {
		version = attached
	}
	if name != "" {
		c.Package, c.Launcher, c.Args = newPackage(Other, name, version, operands[0]), launcher, texts(operands[1:])
	}
}
