package smoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// The images that packages and scripts run in where the jail is a container.
const (
	nodeImage   = "docker.io/library/node:24-slim"
	pythonImage = "docker.io/library/python:" + download.ImagePython + "-slim"
	plainImage  = "docker.io/library/debian:stable-slim"
)

// prepare fetches what the subject needs and says how to run it. jail is nil for this machine.
func (r runner) prepare(ctx context.Context, o *Outcome, jail sandbox.Jail, scratch string) (job sandbox.Job, err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.options.InstallTimeout, defaultInstallTimeout))
	defer cancel()
	engine, _ := jail.(*sandbox.Engine)
	switch subject := o.Subject; subject.Target.Kind {
	case target.OCI:
		job, o.Version = sandbox.Job{Image: subject.Target.Spec(), Program: subject.Program, Args: subject.Args}, subject.Target.Version
	case target.NPM, target.PyPI:
		job, err = r.installed(ctx, o, engine != nil, filepath.Join(scratch, "package"))
	default:
		job, err = r.local(ctx, subject, engine != nil)
	}
	if err == nil && engine != nil {
		var bytes int64
		bytes, err = fetch(ctx, engine, job.Image, o.Subject)
		if o.Subject.Target.Kind == target.OCI {
			o.InstalledBytes = bytes
		}
	}
	if failure, ok := errors.AsType[*probe.Failure](err); ok {
		o.Unfinished = failure.Class == probe.NeedsNet || failure.Class == probe.Timeout
	}
	return job, err
}

// fetch gives a *probe.Failure only where the subject's own image is at fault, or out of reach.
func fetch(ctx context.Context, engine *sandbox.Engine, image string, subject Subject) (int64, error) {
	inspect, pull := engine.Fetch(image)
	size, err := download.Run(ctx, inspect)
	if err != nil && subject.localImage {
		return 0, &probe.Failure{Class: probe.NotFound, Detail: probe.Result{}.Line(engine.Name() + " has no image " + image)}
	}
	if err != nil {
		_, err = download.Run(ctx, pull)
		if err == nil {
			size, err = download.Run(ctx, inspect)
		}
	}
	failure, failed := errors.AsType[*probe.Failure](err)
	if failed && (subject.Target.Kind != target.OCI || !slices.Contains([]probe.Class{probe.NotFound, probe.NeedsAuth, probe.NeedsNet, probe.Timeout}, failure.Class)) {
		return 0, fmt.Errorf("%s could not pull %s: %s", engine.Name(), image, failure.Detail)
	}
	bytes, _ := strconv.ParseInt(size, 10, 64) // 0 is unknown
	return bytes, err
}

func (r runner) installed(ctx context.Context, o *Outcome, inImage bool, dir string) (sandbox.Job, error) {
	// A container's user is not ours, and must read it. The folder above stays private.
	if err := os.Mkdir(dir, 0o755); err != nil {
		return sandbox.Job{}, err
	}
	subject := o.Subject
	request := download.Request{Name: subject.Target.Name, Spec: subject.Target.Spec(), Program: subject.Program, Dir: dir, ForImage: inImage}
	job := runtimeFor("node")
	if subject.Target.Kind == target.PyPI {
		job = runtimeFor("python")
	}
	var err error
	if !inImage {
		job, err = r.program(ctx, job.Program)
		if err != nil {
			return job, err
		}
	}
	var pkg download.Package
	if subject.Target.Kind == target.NPM {
		pkg, err = download.NPM(ctx, r.machine, request, subject.Before)
	} else {
		request.Spec = strings.Replace(request.Spec, request.Name, request.Name+subject.Extras, 1)
		pkg, err = download.PyPI(ctx, r.machine, request, job.Program)
	}
	if err != nil {
		return job, err
	}
	o.Version, o.InstalledBytes = pkg.Version, pkg.Bytes
	job.Args, job.Env, job.Files = append([]string{pkg.Program}, subject.Args...), pkg.Env, append(job.Files, dir)
	// On Windows uv makes an .exe of a Python script, whatever system it installs for. Python can run that as a zip file.
	isWrapped := inImage && subject.Target.Kind == target.PyPI && systemOf(pkg.Program) == host.Windows
	if RunsByItself(pkg.Program) && !isWrapped {
		job.Program, job.Args = pkg.Program, subject.Args
	}
	return job, nil
}

// local shows a command its own files and those that its arguments name.
func (r runner) local(ctx context.Context, subject Subject, inImage bool) (job sandbox.Job, err error) {
	m := r.machine
	job = runtimeFor(strings.TrimSuffix(filepath.Base(subject.Program), ".exe"))
	if !inImage || job.Program == "" {
		job, err = r.program(ctx, subject.Program)
		if err != nil {
			return job, err
		}
		if inImage && fitsNoContainer(job.Program) {
			return job, fmt.Errorf("the jail is a Linux container, which cannot run %s; try the server's package or image, or pass --unsafe", m.Display(job.Program))
		}
		if inImage {
			job.Image = runtimeFor(filepath.Base(sandbox.Interpreter(job.Program))).Image
			job.Files = sandbox.OwnFiles(m, job.Program)
		}
	}
	job.Args, job.Dir = subject.Args, m.WorkDir
	for _, arg := range subject.Args {
		if _, value, isSetting := strings.Cut(arg, "="); isSetting && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if arg != "" {
			job.Files = append(job.Files, sandbox.OwnFiles(m, m.Abs(arg))...)
		}
	}
	return job, nil
}

// runtimeFor is the image that has an interpreter, and its name there. Any other program gets a plain image, and no name.
func runtimeFor(interpreter string) sandbox.Job {
	switch {
	case interpreter == "node":
		return sandbox.Job{Program: "node", Image: nodeImage}
	case strings.HasPrefix(interpreter, "python"):
		return sandbox.Job{Program: "python3", Image: pythonImage}
	}
	return sandbox.Job{Image: plainImage}
}

// program finds a program of this machine, with its files and those of its interpreter.
func (r runner) program(ctx context.Context, name string) (sandbox.Job, error) {
	job, found := sandbox.Program(ctx, r.machine, name)
	if !found {
		return job, &probe.Failure{Class: probe.NotFound, Detail: probe.Result{}.Line(name + " is not a program on this machine")}
	}
	return job, nil
}

// bare runs a job with no jail. It still gets a scratch home and only the variables that it was given.
func bare(m host.Machine, job sandbox.Job, scratch string) (process.Command, error) {
	home := filepath.Join(scratch, "home")
	env := []string{"PATH=" + strings.Join(append(job.Path, m.Getenv("PATH")), string(os.PathListSeparator)), "HOME=" + home}
	if m.OS == host.Windows {
		env = append(env, "USERPROFILE="+home, "TEMP="+home, "TMP="+home, "PATHEXT="+m.Getenv("PATHEXT"), "SystemRoot="+m.Getenv("SystemRoot"))
	}
	return process.Command{Path: job.Program, Args: job.Args, Env: slices.Concat(env, job.Env), Dir: cmp.Or(job.Dir, home)}, os.Mkdir(home, 0o700)
}

func values(pairs []string) []string {
	var all []string
	for _, pair := range pairs {
		_, value, _ := strings.Cut(pair, "=")
		all = append(all, value)
	}
	return all
}
