package edit

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// A clue is an argument or a variable that may name a path or a host.
type clue struct {
	// name is the variable's or the flag's, in upper case.
	name string
	// written is as in the file, and value as the server gets it in this project.
	written, value string
}

func cluesOf(m host.Machine, s *inventory.Server) (clues []clue) {
	s = s.Alone().Merged()
	add := func(role client.Role, name, written string) {
		value, _ := s.Expand(m, role, written)
		clues = append(clues, clue{strings.ToUpper(name), written, value})
	}
	flag := ""
	for _, arg := range s.Launch.Args {
		name, value, isJoined := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
			add(client.Argument, flag, arg)
			flag = ""
		case isJoined:
			add(client.Argument, name, value)
		default:
			flag = arg
		}
	}
	for variable := range s.With(client.Env) {
		add(client.Env, variable.Name, variable.Text)
	}
	for _, variable := range s.Launch.Env {
		add(client.Argument, variable.Name, variable.Value)
	}
	if s.Cwd != "" {
		add(client.Folder, "CWD", s.Cwd)
	}
	return clues
}

// proposePaths adds those that the entry names, and that the user has not spoken of.
func (p *jailPlan) proposePaths(m host.Machine, s *inventory.Server) {
	typed := slices.Concat(p.Read, p.Write)
	m.WorkDir = m.Project
	if dir, _ := s.Expand(m, client.Folder, s.Cwd); s.Cwd != "" {
		m.WorkDir = m.Abs(dir)
	}
	script := sandbox.Script(m, s.Launch)
	p.noteDataBeside(m, s, cmp.Or(script, s.Launch.Program))
	for _, c := range cluesOf(m, s) {
		parts := []string{c.value}
		if !exists(c.value) && !strings.Contains(c.value, "://") {
			parts = strings.FieldsFunc(c.value, func(r rune) bool { return r == ':' || r == ',' })
		}
		for _, text := range parts {
			if c.name == "PATH" || c.name == "HOME" || m.Abs(text) == script {
				continue
			}
			path, writes := wantedPath(m, c.name, text, s.Cwd != "")
			named := m.Unstored(withoutScheme(text))
			if slices.ContainsFunc(typed, func(dir string) bool { return host.Holds(dir, cmp.Or(path, named)) }) {
				continue
			}
			if path == "" {
				if host.Holds(m.Home, named) && !exists(named) {
					p.notes = lists.AppendNew(p.notes, "it names "+named+", which is not there yet and cannot be made from its jail; give it a folder for that with --write")
				}
				continue
			}
			if writes && !host.IsFolder(path) {
				p.notes = lists.AppendNew(p.notes, "it can write "+path+", but no draft or journal beside it, so saving may fail; move that file to a folder of its own")
			}
			if host.Holds(path, host.RealPath(m.Home)) {
				p.notes = lists.AppendNew(p.notes, "it names "+path+", which is not given to it; name the folders that it needs with --read or --write")
				continue
			}
			// What leads into the project follows the client from one to the next.
			followsProject := host.Holds(host.RealPath(m.Project), path) && text == c.value && host.IsFolder(m.Abs(text)) && s.Cwd == "" && s.Project == ""
			if followsProject && (strings.HasPrefix(text, ".") || strings.HasPrefix(c.written, "${") && strings.HasPrefix(text, m.Project)) {
				path = c.written
			}
			if writes {
				p.Read, p.Write = lists.Without(p.Read, []string{path}), lists.AppendNew(slices.Clip(p.Write), path)
			} else if !slices.Contains(p.Write, path) {
				p.Read = lists.AppendNew(slices.Clip(p.Read), path)
			}
		}
	}
}

// noteDataBeside tells of a data file beside a program, where its jail lets it only read. A package of the store has a writable copy.
func (p *jailPlan) noteDataBeside(m host.Machine, s *inventory.Server, program string) {
	if found, isOnPath := m.LookPath(program); isOnPath {
		program = found
	}
	dir := filepath.Dir(host.RealPath(program))
	isWritable := slices.ContainsFunc(p.Write, func(given string) bool { return host.Holds(given, dir) })
	if s.Launch.Package != nil || !filepath.IsAbs(dir) || isWritable {
		return
	}
	files, _ := os.ReadDir(dir)
	at := slices.IndexFunc(files, func(file os.DirEntry) bool { return isDatabase(file.Name()) })
	if at >= 0 {
		p.notes = lists.AppendNew(p.notes, "it cannot write "+filepath.Join(dir, files[at].Name())+" from its jail; if that is its data, move it to a folder of its own and give it that")
	}
}

func isDatabase(path string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".duckdb", ".jsonl"}, filepath.Ext(path))
}

func withoutScheme(text string) string {
	return strings.TrimPrefix(strings.TrimPrefix(text, "file://"), "sqlite://")
}

// wantedPath gives the real path that a text asks for, or "". A data file takes its folder, for its journal and its drafts.
func wantedPath(m host.Machine, name, text string, hasFolder bool) (path string, writes bool) {
	text = withoutScheme(text)
	isRelative := text == "." || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || hasFolder && strings.Contains(text, ".") && exists(m.Abs(text))
	if !filepath.IsAbs(text) && !isRelative && text != "~" && !strings.HasPrefix(text, "~/") {
		return "", false
	}
	path, err := givenPath(m, text)
	words := strings.ToLower(name + " " + filepath.Base(text))
	isSetting := slices.ContainsFunc([]string{"conf", "cred", "key", "token", "auth", "secret", "account", "cert", "spec", "pythonpath", "node_path", "cwd", ".ssh"},
		func(word string) bool { return strings.Contains(words, word) })
	isData := !isSetting && (isDatabase(text) || filepath.Ext(text) == ".json" || filepath.Ext(text) == ".log")
	if isData {
		folder, errFolder := givenPath(m, filepath.Dir(cmp.Or(path, text)))
		if errFolder == nil && !host.Holds(folder, host.RealPath(m.Home)) {
			return folder, true
		}
	}
	if err != nil || sandbox.IsSystems(path) || strings.Contains(path, "${") {
		return "", false
	}
	return path, isData || host.IsFolder(path) && !isSetting
}

// proposeHosts adds those that the entry names, and those that the catalog knows for its package.
func (p *jailPlan) proposeHosts(m host.Machine, s *inventory.Server, known *catalog.Catalog) {
	clues := cluesOf(m, s)
	var hosts []string
	for _, c := range clues {
		stem, isHost := strings.CutSuffix(strings.TrimSuffix(c.name, "NAME"), "HOST")
		at := slices.IndexFunc(clues, func(other clue) bool { return other.name == stem+"PORT" })
		switch {
		case strings.HasSuffix(c.name, "_PROXY"):
		case strings.Contains(c.value, "://"):
			hosts = append(hosts, hostOfURL(c.value))
		case isHost && at >= 0:
			hosts = append(hosts, c.value+":"+clues[at].value)
		case isHost:
			hosts = append(hosts, c.value)
		}
	}
	if pkg := s.Launch.Package; pkg != nil && known != nil {
		entry, _ := known.ForPackage(pkg.Ecosystem, pkg.Name)
		hosts = append(hosts, entry.Hosts...)
	}
	for _, text := range hosts {
		if h, err := launch.ParseHost(text); err == nil && !p.Allows(h) {
			p.Hosts = append(p.Hosts, plainHost(text))
		}
	}
}

// hostOfURL gives HOST or HOST:PORT, or "".
func hostOfURL(text string) string {
	for _, stored := range secret.StoredIn(text) {
		text = strings.ReplaceAll(text, stored.String(), "*")
	}
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(text, "jdbc:"), "://")
	authority := host.Authority(rest)
	u := url.URL{Host: authority[strings.LastIndexByte(authority, '@')+1:]}
	scheme, _, _ = strings.Cut(scheme, "+")
	usual := map[string]string{
		"http": "80", "ws": "80", "https": "443", "wss": "443", "postgres": "5432", "postgresql": "5432", "mysql": "3306", "mariadb": "3306",
		"redis": "6379", "rediss": "6379", "mongodb": "27017", "bolt": "7687", "neo4j": "7687", "amqp": "5672", "sqlserver": "1433",
	}[scheme]
	switch {
	case u.Port() != "":
		return u.Host
	case usual == "":
		return ""
	case usual == "443" && u.Hostname() != launch.Localhost:
		return u.Host
	}
	return u.Host + ":" + usual
}

// noteUngiven tells of the paths and hosts that a jailed entry comes to name, and that its jail keeps from it.
func (e *Editor) noteUngiven(former []*inventory.Server, s *inventory.Server) {
	p := &jailPlan{Jail: s.Jail().Mapped(strings.Clone)}
	for _, old := range former {
		p.proposePaths(e.machine, old)
		p.proposeHosts(e.machine, old, nil)
	}
	was := p.Mapped(strings.Clone)
	p.proposePaths(e.machine, s)
	p.proposeHosts(e.machine, s, nil)
	flags := launch.Jail{Read: lists.Without(p.Read, was.Read), Write: lists.Without(p.Write, was.Write), Hosts: lists.Without(p.Hosts, was.Hosts)}.Words()
	if len(former) > 0 && len(flags) > 0 {
		e.note(s.Mask(s.Label() + " is jailed, and has what it now names only after " + launch.Join(append([]string{"mcpvet", "guard", s.Label()}, flags...))))
	}
}

// warn says what each new path lays open.
func (p *jailPlan) warn(m host.Machine, inv *inventory.Inventory, was launch.Jail) {
	for _, path := range slices.Concat(lists.Without(p.Read, was.Read), lists.Without(p.Write, was.Write)) {
		say := func(text string) { p.notes = lists.AppendNew(p.notes, path+" "+text) }
		for _, name := range []string{".ssh", ".aws", ".gnupg"} {
			if keys := host.RealPath(filepath.Join(m.Home, name)); exists(keys) && (host.Holds(path, keys) || host.Holds(keys, path)) {
				say("lets it read keys in ~/" + name)
			}
		}
		at := slices.IndexFunc(inv.Files, func(file *inventory.File) bool {
			return exists(file.File) && host.Holds(path, host.RealPath(file.File))
		})
		switch {
		case at >= 0 && slices.Contains(p.Write, path):
			say("holds a client's config, " + m.Display(inv.Files[at].File) + ", through which it could start anything outside its jail")
		case at >= 0:
			say("holds a client's config, " + m.Display(inv.Files[at].File) + ", with any secret in it")
		}
		if host.Holds(path, host.RealPath(m.StateDir())) {
			say("holds mcpvet's state, which stays hidden from it")
		}
	}
}
