// Command packaging makes everything that a release consists of: an archive for each platform, their checksums, and
// the npm packages. It runs in the root of the checkout and needs only Go. The same source, version and Go release
// give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

const checksumsName = "checksums.txt"

// A release is one run's settings.
type release struct {
	version, out string
	// prebuilt, if set, is this machine's binary, and the only one to pack.
	prebuilt string
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "the release's `version`, such as 1.2.3")
	flag.StringVar(&r.out, "out", "dist", "the `folder` to write to")
	flag.StringVar(&r.prebuilt, "binary", "", "compile nothing, and pack this `file` for this machine's platform alone")
	flag.Parse()
	if err := r.write(); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

func (r release) write() error {
	if semver.Canonical("v"+r.version) != "v"+r.version {
		return fmt.Errorf("%q is not a version; write one like 1.2.3 or 1.2.3-rc.1", r.version)
	}
	scratch, err := os.MkdirTemp("", "mcpvet-packaging")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	wanted, binaries := targets, map[target]string{}
	if r.prebuilt != "" {
		wanted = []target{native}
		if binaries[native], err = filepath.Abs(r.prebuilt); err != nil {
			return err
		}
	}
	// The native binary writes the completions, so it is needed even where it is not released.
	for _, t := range append([]target{native}, wanted...) {
		if binaries[t] == "" {
			if binaries[t], err = t.compile(r.version, scratch); err != nil {
				return err
			}
		}
	}
	scripts, err := completions(binaries[native], scratch)
	if err != nil {
		return err
	}
	if err := r.removeEarlier(); err != nil {
		return err
	}

	var checksums strings.Builder
	for _, t := range wanted {
		line, err := r.pack(t, binaries[t], scripts)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		checksums.WriteString(line)
	}
	if err := r.packLauncher(); err != nil {
		return err
	}
	return r.save(checksumsName, []byte(checksums.String()))
}

// pack writes one platform's archive and npm package, and returns the archive's line of the checksums file.
func (r release) pack(t target, binaryPath string, scripts []file) (string, error) {
	binary, err := os.ReadFile(binaryPath)
	if err != nil {
		return "", err
	}
	licenses, err := linkedLicenses(t)
	if err != nil {
		return "", err
	}
	files, err := fromCheckout("LICENSE", "README.md")
	if err != nil {
		return "", err
	}
	files = append(files, file{t.program(), binary, executable}, file{"THIRD_PARTY_LICENSES.txt", licenses, plain})
	if err := r.packPlatform(t, files); err != nil {
		return "", err
	}

	folder := fmt.Sprintf("mcpvet_%s_%s_%s", r.version, t.os, t.arch)
	name, compress := folder+".tar.gz", tarball
	if t.os == "windows" {
		name, compress = folder+".zip", zipped
	}
	archive, err := compress(folder, append(files, scripts...))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name), r.save(name, archive)
}

// removeEarlier keeps another version's files from being released with this one's.
func (r release) removeEarlier() error {
	for _, pattern := range []string{checksumsName, "mcpvet_*.tar.gz", "mcpvet_*.zip", "npm/mcpvet-*.tgz", "npm/platforms/mcpvet-*.tgz"} {
		paths, err := filepath.Glob(filepath.Join(r.out, pattern))
		for _, path := range paths {
			err = errors.Join(err, os.Remove(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r release) save(name string, content []byte) error {
	path := filepath.Join(r.out, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fmt.Println("writing", path)
	return os.WriteFile(path, content, plain)
}
