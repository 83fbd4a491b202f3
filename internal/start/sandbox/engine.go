package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// Engine is Docker or Podman.
type Engine struct {
	name, path string
	machine    host.Machine
}

// FindEngine returns the first container engine that answers. Each has its own images, so one can be preferred.
func FindEngine(ctx context.Context, m host.Machine, preferred string) (*Engine, error) {
	var reasons []string
	names := []string{"docker", "podman"}
	if preferred == "podman" {
		slices.Reverse(names)
	}
	for _, name := range names {
		path, found := m.LookPath(name)
		if !found {
			reasons = append(reasons, name+": not installed")
			continue
		}
		engine := &Engine{name: name, path: path, machine: m}
		err := try(ctx, name, engine.command("ps", "--quiet"))
		if err == nil {
			return engine, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, errors.New(strings.Join(reasons, "\n  "))
}

// Name is the engine's program.
func (e *Engine) Name() string { return e.name }

// command runs the engine's client, which needs the user's settings to find its daemon. A container inherits none of them.
func (e *Engine) command(args ...string) process.Command {
	return process.Command{Path: e.path, Args: args, Env: e.machine.ChildEnviron()}
}

// Fetch gives the commands that tell whether the image is here, and that download it.
func (e *Engine) Fetch(image string) (inspect, pull process.Command) {
	return e.command("image", "inspect", "--format", "{{.Size}}", image), e.command("pull", "--quiet", image)
}

// Confine runs the job in a container that has no capabilities, no writable root and no root user.
func (e *Engine) Confine(job Job, scratch string) (process.Command, func(), error) {
	if job.Image == "" {
		return process.Command{}, nil, errors.New(e.name + " needs an image to run in")
	}
	name := "mcpvet-" + strings.ToLower(rand.Text())
	args := []string{
		"run", "--rm", "--interactive", "--name", name, "--pull", "never",
		"--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--read-only", "--user", "65534:65534",
		"--memory", "1g", "--pids-limit", "256",
		// Podman would wait 10 s to remove a hung container.
		"--stop-timeout", "0",
		// Without exec, Docker runs and loads nothing that a server unpacks there.
		"--tmpfs", "/tmp:exec,mode=1777,size=" + tmpfsSize, "--tmpfs", home + ":exec,mode=1777,size=" + tmpfsSize,
	}
	if !job.Network {
		args = append(args, "--network", "none")
	}
	variables, err := variableFlags(job.Env, filepath.Join(scratch, "variables"))
	if err != nil {
		return process.Command{}, nil, err
	}
	args = append(args, variables...)
	shown, err := newContainerView(e.machine, job.Files, scratch)
	if err != nil {
		return process.Command{}, nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(shown.sources)) {
		args = append(args, "--mount", "type=bind,readonly,"+csvField("source="+shown.sources[path])+","+csvField("target="+download.Inside(path)))
	}
	// Podman refuses a folder that the container lacks.
	if job.Dir != "" && shown.has(job.Dir) {
		args = append(args, "--workdir", download.Inside(job.Dir))
	} else if job.Dir != "" {
		args = append(args, "--workdir", home)
	}
	if job.Program != "" {
		args = append(args, "--entrypoint", download.Inside(job.Program))
	}
	args = append(args, job.Image)
	for _, arg := range job.Args {
		args = append(args, download.Inside(arg))
	}
	// Killing the client leaves the container running.
	return e.command(args...), func() { _ = try(context.Background(), e.name, e.command("rm", "--force", name)) }, nil
}

// IsEnginesFault reports whether a run ended before the server began, by its exit status and its telling line.
func IsEnginesFault(exit int, said string) bool {
	const ownError, cannotRun, notFound = 125, 126, 127
	// A shell in the container has the last two as well.
	byRuntime := strings.Contains(said, "OCI ") || strings.Contains(said, "container process")
	return exit == ownError || (exit == cannotRun || exit == notFound) && byRuntime || strings.HasSuffix(said, "exec format error")
}

// variableFlags hands the container its variables in a file. In the client's own environment they would steer the
// client, as DOCKER_HOST does, and on its command line every user could read them.
func variableFlags(pairs []string, file string) ([]string, error) {
	values := map[string]string{"HOME": home}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if strings.ContainsAny(pair, "\r\n") {
			return nil, errors.New("a container engine takes no variable with a line break, and " + secret.Printable(name) + " has one")
		}
		values[name] = value
	}
	flags := []string{"--env-file", file}
	// Both engines would hand on the user's proxy settings, which can hold a password. Only --env keeps Docker from it.
	for _, proxy := range strings.Fields("HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy ftp_proxy all_proxy no_proxy") {
		if !strings.Contains(values[proxy], "@") {
			flags = append(flags, "--env", proxy+"="+values[proxy])
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text.WriteString(name + "=" + values[name] + "\n")
	}
	return flags, os.WriteFile(file, []byte(text.String()), 0o600)
}

// csvField keeps a comma in a path from starting another option of --mount.
func csvField(field string) string {
	if !strings.ContainsAny(field, ",\"\n") {
		return field
	}
	return `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
}
