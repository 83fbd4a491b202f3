package smoke

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// RunsByItself recognises the native programs and shell scripts that some packages ship.
func RunsByItself(program string) bool {
	// uv starts a Python script with /bin/sh when the interpreter's path is long.
	return systemOf(program) != "" || strings.HasSuffix(sandbox.Interpreter(program), "sh") && strings.Contains(program, "node_modules")
}

// systemOf names the one system that can run a program, or gives "" for a script.
func systemOf(program string) string {
	start, err := document.ReadHead(program, 4)
	if err != nil {
		return ""
	}
	switch string(start) {
	case "\x7fELF":
		return host.Linux
	case "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe":
		return host.MacOS
	}
	if slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(filepath.Ext(program))) {
		return host.Windows
	}
	return ""
}

func fitsNoContainer(program string) bool {
	system := systemOf(program)
	return system != "" && system != host.Linux
}
