package wrapper

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/host"
	"github.com/mcpvet/mcpvet/internal/launch"
	"github.com/mcpvet/mcpvet/internal/secret"
)

// tool is the Tool of template/server.js.
type tool struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Params      map[string]param `json:"params"`
	Command     []template       `json:"command,omitempty"`
	Request     *request         `json:"request,omitempty"`

	// subject is the program, or the API's origin.
	subject string
}

type request struct {
	Method string   `json:"method"`
	URL    template `json:"url"`
	Body   []string `json:"body"`
}

// parseTool reads "name: command" or "name: METHOD URL".
func parseTool(m host.Machine, text string) (tool, error) {
	name, action, _ := strings.Cut(text, ":")
	name, action = strings.TrimSpace(name), strings.TrimSpace(action)
	if !isName(name, "_-") || action == "" || strings.HasPrefix(action, "//") {
		return tool{}, errors.New("write a tool as 'name: command {value}' or 'name: GET URL'")
	}
	t := tool{Name: name, Description: "Runs: " + action, Params: map[string]param{}}
	var err error
	switch words := strings.Fields(action); {
	case holdsSecret(action):
		err = errors.New("it holds a secret; keep that in a variable, and name it with --auth-env")
	case strings.Contains(action, "${"):
		err = errors.New("no shell expands ${…} here; for a credential, use --auth-env")
	case slices.Contains([]string{"GET", "HEAD", "DELETE", "POST", "PUT", "PATCH"}, words[0]):
		t.Description = "Sends: " + action
		err = t.parseRequest(words[0], words[1:])
	case strings.Contains(words[0], "://") || strings.EqualFold(words[0], "get") && strings.Contains(action, "://"):
		err = errors.New("start a request with its method in capitals, as in GET URL")
	default:
		err = t.parseCommand(m, action)
	}
	if err != nil {
		return tool{}, fmt.Errorf("the tool %s: %w", name, err)
	}
	return t, nil
}

func holdsSecret(action string) bool {
	words, _ := launch.Split(action)
	literal := func(n secret.Named) bool { return !strings.Contains(n.Value, "{") }
	return len(secret.Find(action)) > 0 || slices.ContainsFunc(append(secret.InlineInText(action), secret.InlineInArgs(words)...), literal)
}

func (t *tool) parseCommand(m host.Machine, line string) error {
	words, err := launch.Split(line)
	if err != nil || len(words) == 0 {
		return errors.New("it must be one command with its quotes closed, as no shell runs it; put a pipeline in a script")
	}
	if strings.Contains(words[0], "=") {
		return errors.New("no shell sets variables here; start the command with env")
	}
	t.subject = filepath.Base(words[0])
	if rest, atHome := strings.CutPrefix(words[0], "~/"); atHome {
		words[0] = filepath.Join(m.Home, rest)
	} else if strings.ContainsAny(words[0], `/\`) {
		// A client starts the server in any folder.
		words[0] = m.Abs(words[0])
	}
	// The launch is read with a mark for each value, to see where values end up.
	const mark = "mcpvetvalue"
	var marked []string
	for _, word := range words {
		parts, err := t.parseTemplate(word)
		if err != nil {
			return err
		}
		if t.namesFlag(parts) {
			return fmt.Errorf("in %s a value would choose the flag; write --flag={value} or -f {value}", word)
		}
		t.Command, marked = append(t.Command, parts), append(marked, parts.with(mark))
	}
	l := launch.Parse(marked[0], marked[1:])
	program := strings.TrimSuffix(filepath.Base(l.Program), ".exe")
	switch has := func(text string) bool { return strings.Contains(text, mark) }; {
	case has(marked[0]) || has(l.Program) || l.Package != nil && has(l.Package.Spec),
		slices.Contains([]string{"sh", "bash", "zsh", "node", "python", "python3", "xargs"}, program) && len(l.Args) > 0 && has(l.Args[0]):
		return errors.New("a value may not choose the program")
	case l.Script != nil && has(l.Script.Text), len(t.Params) > 0 && (usesShell(marked[0]) || usesShell(l.Program)):
		return errors.New("a value would be read as code; hand it to a script as an argument")
	}
	return nil
}

// usesShell knows the programs that join their arguments into a line for a shell.
func usesShell(program string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	return slices.Contains([]string{"ssh", "su", "watch", "eval", "parallel", "cmd", "powershell"}, name)
}

// namesFlag reports a text value in the name of a flag, as in --{x}. A number, as in -n{count:int}, names none.
func (t *tool) namesFlag(parts template) bool {
	if !strings.HasPrefix(parts.with("x"), "-") {
		return false
	}
	for _, p := range parts {
		if strings.Contains(p.text, "=") {
			break
		}
		if p.param != "" && t.Params[p.param].Type == "string" {
			return true
		}
	}
	return false
}

func (t *tool) parseRequest(method string, words []string) error {
	if len(words) == 0 {
		return errors.New("a URL must follow " + method)
	}
	parts, err := t.parseTemplate(strings.Trim(words[0], `"'`))
	if err != nil {
		return err
	}
	one, errOne := url.Parse(parts.with("1"))
	other, errOther := url.Parse(parts.with("2"))
	switch {
	case errOne != nil || errOther != nil || one.Host == "" || one.Scheme != "https" && one.Scheme != "http":
		return errors.New("an http or https URL must follow " + method)
	case one.Host != other.Host || one.User != nil:
		return errors.New("values go in a URL's path or query, not in its host")
	}
	t.subject, t.Request = one.Scheme+"://"+one.Host, &request{method, parts, []string{}}
	for _, word := range words[1:] {
		field, err := t.parseTemplate(word)
		switch {
		case err != nil:
			return err
		case len(field) != 1 || field[0].param == "" || method == "GET" || method == "HEAD":
			return errors.New("only the {members} of a JSON body may follow the URL, and not with GET or HEAD")
		}
		t.Request.Body = append(t.Request.Body, field[0].param)
	}
	return nil
}
