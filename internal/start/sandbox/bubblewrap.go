package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

const (
	tmpfsSize  = "268435456"
	prlimit    = "/usr/bin/prlimit"
	localNames = "127.0.0.1 localhost sandbox\n::1 localhost\n"
)

type bubblewrap struct {
	path    string
	machine host.Machine
	// old marks a release before 0.8, which can neither bar nested namespaces nor size a tmpfs.
	old bool
}

func findBubblewrap(ctx context.Context, m host.Machine) (Jail, error) {
	path, found := m.LookPath("bwrap")
	if !found {
		return nil, errors.New("bwrap: not installed")
	}
	job := Job{Program: "true"}
	mounts, err := bubblewrap{machine: m}.mounts(job)
	if err != nil {
		return nil, err
	}
	for _, old := range []bool{false, true} {
		jail := bubblewrap{path: path, machine: m, old: old}
		err = try(ctx, "bwrap", jail.command(job, mounts))
		if err == nil {
			return jail, nil
		}
	}
	return nil, err
}

func (bubblewrap) Name() string { return "bubblewrap" }

func (b bubblewrap) Confine(job Job, scratch string) (process.Command, func(), error) {
	if job.Image != "" {
		return process.Command{}, nil, errors.New("bubblewrap cannot run an image")
	}
	// Runtimes look up the user and localhost. They get stand-ins, not this machine's files.
	passwd, group := account(1000, 1000, home)
	standIns := [][2]string{{"passwd", passwd}, {"group", group}}
	if !job.Network {
		standIns = append(standIns, [2]string{"hosts", localNames})
	}
	mounts, err := b.mounts(job)
	if err != nil {
		return process.Command{}, nil, err
	}
	for _, file := range standIns {
		path := filepath.Join(scratch, file[0])
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			return process.Command{}, nil, err
		}
		mounts = append(mounts, "--ro-bind", path, "/etc/"+file[0])
	}
	return b.command(job, mounts), func() {}, nil
}

func (b bubblewrap) command(job Job, mounts []string) process.Command {
	args := append(isolation(), "--uid", "1000", "--gid", "1000", "--seccomp", "3")
	if !b.old {
		args = append(args, "--disable-userns")
	}
	if job.Network {
		args = append(args, "--share-net")
	}
	for _, dir := range []string{"/tmp", home} {
		if !b.old {
			args = append(args, "--size", tmpfsSize)
		}
		args = append(args, "--tmpfs", dir)
	}
	args = append(args, mounts...)
	var given []string
	for _, pair := range job.Env {
		// bubblewrap itself starts outside the jail, and must not load what these name.
		if name, value, _ := strings.Cut(pair, "="); steersLoader(name) {
			args = append(args, "--setenv", name, value)
		} else {
			given = append(given, pair)
		}
	}
	args = append(args, "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/", "--chdir", cmp.Or(job.Dir, home), "--")
	// Coarse caps, for each process. Some real servers fail under 2 GiB.
	if _, err := os.Stat(prlimit); err == nil {
		args = append(args, prlimit, "--data=4294967296", "--nproc=1024", "--core=0", "--")
	}
	// bubblewrap's own environment is readable inside, at /proc/1/environ, so it gets the job's and no other.
	env := slices.Concat([]string{"PATH=" + searchPath(job.Path)}, given, []string{"HOME=" + home, "TMPDIR=" + home})
	return process.Command{Path: b.path, Args: slices.Concat(args, []string{job.Program}, job.Args), Env: env, Dir: "/", Escort: filterOnly}
}

// isolation is what every jail starts from.
func isolation() []string {
	return []string{"--unshare-all", "--unshare-user", "--hostname", "sandbox", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
}

func account(uid, gid int, home string) (passwd, group string) {
	return fmt.Sprintf("sandbox:x:%d:%d::%s:/bin/sh\n", uid, gid, home), fmt.Sprintf("sandbox:x:%d:\n", gid)
}

func searchPath(first []string) string {
	return strings.Join(append(slices.Clone(first), "/usr/local/bin", "/usr/bin", "/bin"), ":")
}

func steersLoader(name string) bool {
	return strings.HasPrefix(name, "LD_") || slices.Contains([]string{"GCONV_PATH", "GLIBC_TUNABLES", "LOCPATH", "NLSPATH", "MALLOC_TRACE"}, name)
}

func systemFiles(network bool) []string {
	files := []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/etc/alternatives", "/etc/ld.so.cache",
		"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates",
	}
	if network {
		files = append(files, "/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf")
	}
	return files
}

// mounts shows each path read-only. A home folder stays empty even if it, or a folder above it, is named; what is
// named inside it is shown all the same.
func (b bubblewrap) mounts(job Job) ([]string, error) {
	v := emptyView(b.machine)
	for _, path := range systemFiles(job.Network) {
		v.show(path)
	}
	for _, path := range job.Files {
		if resolved, links, err := trace(path); err == nil && !isKernelFolder(resolved) {
			v.copyLinks(links)
			v.mounts[resolved], v.given = readOnly, append(v.given, resolved)
		}
	}
	if dir, links, err := trace(job.Dir); job.Dir != "" && err == nil {
		v.copyLinks(links)
		v.folders = append(v.folders, dir)
	}
	for _, home := range homeFolders(b.machine) {
		if v.shows(home) {
			v.mounts[home], v.folders = hidden, append(v.folders, home)
		}
	}
	if err := v.hide(b.machine, nil); err != nil {
		return nil, err
	}
	return v.arguments(&order{})
}

// isKernelFolder also covers /run and its like on macOS, as a read-only mount does not stop a program from connecting
// to the sockets there.
func isKernelFolder(path string) bool {
	if path == "/" {
		return true
	}
	return slices.ContainsFunc([]string{"/proc", "/sys", "/dev", "/run", "/private/var/run"}, func(dir string) bool {
		return host.Holds(dir, path) && filepath.Base(path) != "resolv.conf" && filepath.Base(path) != "stub-resolv.conf"
	})
}
