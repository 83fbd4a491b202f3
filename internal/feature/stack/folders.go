package stack

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxFolders = 2000

// addUsual queues the folders where repositories keep their parts without declaring a workspace.
func (r *reader) addUsual(parent, name string) {
	folder := path.Join(parent, name)
	holdsParts := []string{
		"apps", "services", "packages", "infra", "infrastructure", "deploy", "deployment", "deployments", "ops",
		"terraform", "envs", "environments", "helm", "charts", "manifests",
	}
	switch {
	case name == "requirements":
		r.queue(folder)
	case parent != ".":
	case name == "src":
		// It mostly holds source, and sometimes whole services.
		for _, child := range r.children(folder, "*") {
			if base := strings.ToLower(path.Base(child)); strings.HasSuffix(base, "service") || base == "frontend" || base == "backend" {
				r.queue(child)
			}
		}
	case slices.Contains(holdsParts, name):
		r.queue(folder)
		r.addMembers(folder, []string{"*"})
	case isPart(name):
		r.queue(folder)
	}
}

// isPart knows a part by the last word of its name, as in api, shop-api and Shop.Api.
func isPart(name string) bool {
	switch strings.ToLower(name[strings.LastIndexAny(name, "-_.")+1:]) {
	case "backend", "frontend", "server", "service", "client", "api", "web", "webapp", "app", "ui", "dashboard", "admin", "worker",
		"functions", "mobile", "ios", "android", "tauri", "docker", "devcontainer":
		return !strings.HasPrefix(name, "example") && !strings.HasPrefix(name, "sample") && !strings.HasPrefix(name, "test")
	}
	return false
}

// addMembers queues the members of a workspace. A pattern that starts with ! leaves folders out.
func (r *reader) addMembers(base string, patterns []string) {
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			for _, folder := range r.expand(base, strings.TrimSuffix(excluded, "/**")) {
				r.seen[folder] = true
			}
		}
	}
	for _, pattern := range patterns {
		for _, folder := range r.expand(base, pattern) {
			r.queue(folder)
		}
	}
}

func (r *reader) queue(folder string) {
	if !r.seen[folder] {
		r.seen[folder] = true
		r.folders = append(r.folders, folder)
	}
}

// expand finds the folders of a pattern, inside the project and through no link. ** reaches two levels down.
func (r *reader) expand(base, pattern string) []string {
	if strings.Count(pattern, "**") > 2 || path.IsAbs(pattern) {
		return nil
	}
	if before, after, deep := strings.Cut(pattern, "**"); deep {
		return append(r.expand(base, before+"*"+after), r.expand(base, before+"*/*"+after)...)
	}
	pattern = path.Join(base, strings.ReplaceAll(pattern, `\`, "/"))
	if !filepath.IsLocal(pattern) {
		return nil
	}
	folders := []string{"."}
	for segment := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, folder := range folders[:min(len(folders), maxFolders)] {
			next = append(next, r.children(folder, segment)...)
		}
		folders = next
	}
	return folders
}

func (r *reader) children(folder, segment string) []string {
	if !strings.ContainsAny(segment, "*?[") {
		if info, err := os.Lstat(r.abs(path.Join(folder, segment))); err != nil || !info.IsDir() {
			return nil
		}
		return []string{path.Join(folder, segment)}
	}
	var found []string
	entries, _ := os.ReadDir(r.abs(folder)) // a folder that cannot be listed has no members
	for _, entry := range entries {
		name := entry.Name()
		if matches, _ := path.Match(segment, name); matches && entry.IsDir() && name != "node_modules" && name[0] != '.' {
			found = append(found, path.Join(folder, name))
		}
	}
	return found
}
