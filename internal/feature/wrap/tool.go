package wrap

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// tool is the Tool of template/server.js.
type tool struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Params      map[string]param `json:"params"`
	Optional    []string         `json:"optional,omitempty"`
	Command     []template       `json:"command,omitempty"`
	Request     *request         `json:"request,omitempty"`

	// subject is the program, or the API's origin.
	subject string
	// notes tell the user what the spec has left us to guess.
	notes []string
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
	case hasVariable(action):
		err = errors.New("no shell expands variables here; for a credential, use --auth-env")
	case isMethod(words[0]):
		t.Description = "Sends: " + action
		err = t.parseRequest(words[0], words[1:])
	case strings.Contains(words[0], "://") || isMethod(strings.ToUpper(words[0])) && strings.Contains(action, "://"):
		err = errors.New("start a request with its method in capitals, as in GET URL")
	default:
		err = t.parseCommand(m, action)
	}
	if err != nil {
		return tool{}, fmt.Errorf("the tool %s: %w", name, err)
	}
	return t, nil
}

func isMethod(word string) bool {
	return slices.Contains([]string{"GET", "HEAD", "OPTIONS", "DELETE", "POST", "PUT", "PATCH"}, word)
}

// hasVariable finds ${…}, and $NAME outside single quotes. OData's $filter and awk's $1 are text.
func hasVariable(action string) bool {
	for i, piece := range strings.Split(action, "'") {
		for _, rest := range strings.Split(piece, "$")[1:] {
			if rest != "" && (rest[0] == '{' || i%2 == 0 && 'A' <= rest[0] && rest[0] <= 'Z') {
				return true
			}
		}
	}
	return false
}

func holdsSecret(action string) bool {
	words, _ := launch.Split(action)
	literal := func(n secret.Named) bool { return !strings.Contains(n.Value, "{") }
	return len(secret.Find(action)) > 0 || slices.ContainsFunc(append(secret.InlineInText(action), secret.InlineInArgs(words)...), literal)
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
	if err := t.checkOptionalInURL(parts); err != nil {
		return err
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

const longestDescription = 1000

// describe reads "tool: text" or "tool.parameter: text".
func describe(tools []tool, spec string) error {
	subject, text, _ := strings.Cut(spec, ":")
	name, parameter, ofParameter := strings.Cut(strings.TrimSpace(subject), ".")
	text = strings.TrimSpace(text)
	at := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name })
	switch {
	case text == "" || !isName(name, "_-") || ofParameter && !isName(parameter, "_-"):
		return errors.New("write --describe as 'tool: text' or 'tool.parameter: text'")
	case len(secret.Find(spec)) > 0:
		return errors.New("a description holds a secret")
	case at < 0:
		return fmt.Errorf("--describe names %s, and there is no such tool", name)
	case len(text) > longestDescription:
		return fmt.Errorf("a description may have %d bytes at most", longestDescription)
	case !ofParameter:
		tools[at].Description = text
		return nil
	}
	p, declared := tools[at].Params[parameter]
	if !declared {
		return fmt.Errorf("--describe names {%s}, which the tool %s lacks", parameter, name)
	}
	tools[at].Params[parameter] = param{p.Type, text}
	return nil
}
