package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
)

const launcher = "packaging/npm/launcher.js"

// nodeNames returns the target's process.platform and process.arch.
func (t target) nodeNames() (platform, cpu string) {
	return cmp.Or(map[string]string{"windows": "win32"}[t.os], t.os), cmp.Or(map[string]string{"amd64": "x64"}[t.arch], t.arch)
}

// npmName has a scope, so that one registration keeps others from publishing any platform's package.
func (t target) npmName() string {
	platform, cpu := t.nodeNames()
	return "@mcpvet/" + platform + "-" + cpu
}

// packPlatform writes the package that carries one binary. npm installs only the one whose os and cpu fit.
func (r release) packPlatform(t target, files []file) error {
	platform, cpu := t.nodeNames()
	return r.packNPM("platforms/mcpvet-"+platform+"-"+cpu, files, map[string]any{
		"name":        t.npmName(),
		"description": fmt.Sprintf("The mcpvet binary for %s on %s. Install the package mcpvet instead.", platform, cpu),
		"os":          []string{platform},
		"cpu":         []string{cpu},
		// Yarn would otherwise leave the binary in a zip file, where it cannot run.
		"preferUnplugged": true,
	})
}

// packLauncher writes the package that people install.
func (r release) packLauncher() error {
	files, err := fromCheckout(launcher, "LICENSE", "README.md")
	if err != nil {
		return err
	}
	files[0].mode = executable
	platforms := map[string]string{}
	for _, t := range targets {
		platforms[t.npmName()] = r.version
	}
	return r.packNPM("mcpvet", files, map[string]any{
		"name":                 "mcpvet",
		"description":          "Finds the MCP servers of all your AI clients, and says what has drifted, is risky or will not load.",
		"keywords":             []string{"mcp", "model-context-protocol", "security", "audit", "cli"},
		"type":                 "commonjs",
		"bin":                  map[string]string{"mcpvet": files[0].name},
		"engines":              map[string]string{"node": ">=20"},
		"optionalDependencies": platforms,
	})
}

// packNPM writes a tarball that npm publish and npm install take as it is.
func (r release) packNPM(name string, files []file, fields map[string]any) error {
	maps.Copy(fields, map[string]any{
		"version":       r.version,
		"license":       "MIT",
		"repository":    map[string]string{"type": "git", "url": "git+https://github.com/mcpvet/mcpvet.git"},
		"publishConfig": map[string]string{"access": "public"},
	})
	manifest, err := json.MarshalIndent(fields, "", "  ")
	if err != nil {
		return err
	}
	packed, err := tarball("package", append([]file{{"package.json", append(manifest, '\n'), plain}}, files...))
	if err != nil {
		return err
	}
	return r.save("npm/"+name+"-"+r.version+".tgz", packed)
}
