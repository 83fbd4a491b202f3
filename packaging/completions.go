package main

import (
	"fmt"
	"os"
	"os/exec"
)

// completions asks the binary for each shell's script, and names it as that shell expects.
func completions(binary, emptyHome string) ([]file, error) {
	var scripts []file
	for _, shell := range []struct{ name, script string }{
		{"bash", "mcpvet.bash"}, {"zsh", "_mcpvet"}, {"fish", "mcpvet.fish"}, {"powershell", "mcpvet.ps1"},
	} {
		cmd := exec.Command(binary, "completion", shell.name)
		cmd.Dir, cmd.Env, cmd.Stderr = emptyHome, []string{"MCPVET_HOME=" + emptyHome}, os.Stderr
		script, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("mcpvet completion %s: %w", shell.name, err)
		}
		scripts = append(scripts, file{"completions/" + shell.script, script, plain})
	}
	return scripts, nil
}
