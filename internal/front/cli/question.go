package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// ask puts a question that defaults to no.
func (a *app) ask(question string) (bool, error) {
	answer, err := a.prompt(question, "y/N")
	return isYes(answer), err
}

func isYes(answer string) bool { return answer == "y" || answer == "yes" }

// prompt reads one line, in lower case. With no terminal to ask on, it is a usage error that names --yes.
func (a *app) prompt(question, choices string) (string, error) {
	if !a.Interactive {
		return "", usagef("nothing was written, as there is no terminal to ask on; pass --yes to agree, or --dry-run to look")
	}
	fmt.Fprint(a.Stderr, strings.TrimSuffix(a.Stderr.Wrap("", "  ", question+" ["+choices+"]"), "\n")+" ")
	return strings.ToLower(a.readLine()), nil
}

// readLine goes byte by byte, so that the answers to later questions stay unread.
func (a *app) readLine() string {
	var answer []byte
	for next := make([]byte, 1); ; answer = append(answer, next[0]) {
		_, err := io.ReadFull(a.Stdin, next)
		if err != nil {
			fmt.Fprintln(a.Stderr)
			return ""
		}
		if next[0] == '\n' {
			return strings.TrimSpace(string(answer))
		}
	}
}

// agree shows a change and asks for consent. It gives the steps that the person leaves out.
func (a *app) agree(result *report.Change) (agreed bool, declined []string, err error) {
	out := a.Stdout
	if a.json {
		out = a.Stderr
	}
	view := render.View{Style: out.Style, Path: a.Machine.Display}
	text, whole := a.proposal(view, out, result)
	for {
		_, err = fmt.Fprintln(out, text)
		if err != nil {
			return false, nil, err
		}
		choices := "y/N"
		if len(result.Steps) > 1 {
			choices += ", c to choose"
		}
		if !whole {
			choices += ", d for the diff"
		}
		question := "Write " + tty.Count(len(result.Files), "file") + "?"
		if len(result.Files) == 0 {
			question = "Go ahead?"
		}
		answer, err := a.prompt(question, choices)
		switch {
		case !whole && (answer == "d" || answer == "diff"):
			text, whole = view.Proposal(result), true
		case len(result.Steps) > 1 && (answer == "c" || answer == "choose"):
			declined, err = a.choose(result.Steps)
			return len(declined) < len(result.Steps), declined, err
		default:
			return isYes(answer), nil, err
		}
	}
}

func (a *app) choose(steps []report.Step) (declined []string, err error) {
	for _, step := range steps {
		taken, err := a.ask(render.Step(step) + "?")
		if err != nil {
			return nil, err
		}
		if !taken {
			declined = append(declined, step.What)
		}
	}
	return declined, nil
}

// proposal is the whole of a change, or on a terminal its words alone where the diff would push those off the screen.
func (a *app) proposal(view render.View, out tty.Stream, result *report.Change) (text string, whole bool) {
	const screenful = 40
	text = view.Proposal(result)
	if !out.IsTerminal || a.verbose || a.dryRun || len(result.Steps) == 0 || strings.Count(text, "\n") <= screenful {
		return text, true
	}
	return view.Gist(result), false
}

// isAmong reports whether each of the steps has been shown before, in the same words.
func isAmong(steps, shown []report.Step) bool {
	return !slices.ContainsFunc(steps, func(step report.Step) bool {
		return !slices.ContainsFunc(shown, func(other report.Step) bool { return render.Step(other) == render.Step(step) })
	})
}
