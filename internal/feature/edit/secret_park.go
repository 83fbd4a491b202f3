package edit

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// sealParked takes moved values out of the parked entries that still hold one, such as those of hosted servers.
func (e *Editor) sealParked(values []string) error {
	ledger, err := e.ledger()
	if err != nil {
		return err
	}
	for _, parked := range ledger.Parked {
		path := parked.CopyPath(e.machine)
		content, err := e.plan.Bytes(path, document.SyntaxOf(path))
		if err != nil {
			return err
		}
		sealed, err := e.sealValues(path, string(content), values)
		if err == nil && sealed != string(content) {
			err = e.overwrite(settingsFile(path), []byte(sealed))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parkedText is an entry's text for a file of ours, where no stored value may lie.
func (e *Editor) parkedText(s *inventory.Server) (string, error) {
	text, err := e.excerpt(s)
	if err != nil || !e.machine.Seals() {
		return text, err
	}
	values, err := storedValues(context.Background(), e.machine)
	if err != nil {
		// With the store locked, any secret may be a stored one.
		for _, l := range rule.Literals(s) {
			values = append(values, l.Text())
		}
	}
	return e.sealValues(s.File.File, text, values)
}

func (e *Editor) sealValues(path, text string, values []string) (string, error) {
	var forms []string
	for _, value := range values {
		forms = append(forms, value, url.QueryEscape(value))
	}
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	return rewriteTexts(path, text, func(text string) string {
		for _, form := range forms {
			if holdsValue(text, form) {
				sealed := disabled.NewSealed()
				e.plan.First(func(context.Context) error { return sealed.Keep(e.machine, secret.NewValue(form)) })
				text = strings.ReplaceAll(text, form, sealed.String())
			}
		}
		return text
	})
}

// holdsValue takes a short value only where it stands as a secret would, and not inside a word.
func holdsValue(text, value string) bool {
	const long = 8
	return len(value) >= long && strings.Contains(text, value) || text == value ||
		strings.Contains(text, ":"+value+"@") || strings.HasSuffix(text, "="+value) || strings.HasSuffix(text, " "+value)
}

// unparkedText is a parked entry's text as its client needs it.
func (e *Editor) unparkedText(s *inventory.Server) (string, error) {
	text, err := e.excerpt(s)
	if err != nil {
		return "", err
	}
	var pairs []string
	for _, sealed := range disabled.SealedIn(text) {
		value, err := sealed.Open(e.machine)
		if err != nil {
			return "", err
		}
		pairs = append(pairs, sealed.String(), value.Reveal())
	}
	if len(pairs) == 0 {
		return text, nil
	}
	return rewriteTexts(s.File.File, text, strings.NewReplacer(pairs...).Replace)
}

// rewriteTexts changes the values and comments of a config, whatever escapes its syntax needs.
func rewriteTexts(path, text string, change func(string) string) (string, error) {
	syntax := document.SyntaxOf(path)
	pieces, err := document.Pieces([]byte(text), syntax)
	if err != nil {
		return "", err
	}
	var content []byte
	var edits []document.Edit
	for _, piece := range pieces {
		switch piece.Role {
		case document.Comment:
			piece.Text = []byte(change(string(piece.Text)))
		case document.Value:
			if fresh := change(piece.Node.Text); fresh != piece.Node.Text {
				edits = append(edits, document.Set(piece.Route, document.NewString(fresh)))
			}
		}
		content = append(content, piece.Text...)
	}
	if len(edits) > 0 {
		content, err = document.Apply(content, syntax, edits...)
	}
	return string(content), err
}
