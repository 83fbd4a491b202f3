package document

import (
	"errors"
	"fmt"
	"slices"
)

// Excerpt gives a small UTF-8 document of the same syntax that holds only the member at route, as it is spelled, with
// the comments inside it, right above it and at the end of its lines. Each list on the way has just one item.
func Excerpt(content []byte, syntax Syntax, route Route) (string, error) {
	excerpts, err := Excerpts(content, syntax, []Route{route})
	if err != nil {
		return "", err
	}
	return excerpts[0], nil
}

// Excerpts is Excerpt for many routes, and reads the content once.
func Excerpts(content []byte, syntax Syntax, routes []Route) ([]string, error) {
	if len(content) > maxSize {
		return nil, &Error{Cause: tooLarge}
	}
	text, err := DecodeText(content)
	if err != nil {
		return nil, err
	}
	source, err := openText(text, syntax, routes)
	if err != nil {
		return nil, err
	}
	excerpts := make([]string, len(routes))
	for i, route := range routes {
		excerpts[i], err = source.excerpt(route)
		if err != nil {
			return nil, err
		}
	}
	return excerpts, nil
}

func (s *splicer) excerpt(route Route) (string, error) {
	c, err := s.clip(route)
	if err != nil {
		return "", err
	}
	value := c.value()
	c.to = slices.Clone(route)
	for depth, step := range slices.Backward(route) {
		if s.at(route[:depth]).Is(List) {
			value, c.to[depth] = NewList(value), "0"
		} else {
			value = NewMap(Field{Key: step, Value: value})
		}
	}
	text, err := applyBatch(nil, s.syntax, Set(nil, value))
	if err != nil {
		return "", err
	}
	return string(respell(text, s.syntax, []clip{c})), nil
}

// Insert puts the member of an Excerpt at route, with its comments and as it is spelled, and creates the maps that
// lead there. The key must be free, and a list's item is appended whatever its index. Route has as many steps as that
// of the excerpt, and may name other keys. Where the text does not fit, the value is written anew below its comments.
func Insert(route Route, excerpt string) Edit {
	return Edit{verb: inserting, route: route, excerpt: excerpt}
}

// Cut is Delete, and also takes the comments that Excerpt gives.
func Cut(route Route) Edit { return Edit{verb: cutting, route: route} }

func insertAll(text []byte, syntax Syntax, edits []Edit) ([]byte, error) {
	clips := make([]clip, len(edits))
	for i, edit := range edits {
		var err error
		clips[i], err = readExcerpt(edit, syntax)
		if err != nil {
			return nil, fmt.Errorf("the saved text is damaged: %w", err)
		}
	}
	return paste(text, syntax, clips)
}

func readExcerpt(edit Edit, syntax Syntax) (clip, error) {
	text, err := DecodeText([]byte(edit.excerpt))
	if err != nil {
		return clip{}, err
	}
	source, err := openText(text, syntax, nil)
	if err != nil {
		return clip{}, err
	}
	var route Route
	for range edit.route {
		switch n := source.at(route); {
		case len(n.Elements()) == 1:
			route = route.To("0")
		case len(n.Members()) == 1:
			route = route.To(n.Fields[0].Key)
		default:
			return clip{}, errors.New("it does not hold just one member at that depth")
		}
	}
	c, err := source.clip(route)
	c.to = edit.route
	return c, err
}

func cutAll(text []byte, syntax Syntax, edits []Edit) ([]byte, error) {
	s, err := openText(text, syntax, Routes(edits...))
	if err != nil {
		return nil, err
	}
	// An index counts the items that the cuts before it have left.
	left := newIntent(s.root)
	deletions := make([]Edit, len(edits))
	for i, edit := range edits {
		c := clip{source: s, member: left.follow(left.root, edit.route), parent: left.follow(left.root, edit.route.parent())}
		if c.member != nil {
			for _, comment := range c.comments() {
				s.removeComment(comment)
			}
		}
		deletions[i] = Delete(edit.route)
		if err := left.take(deletions[i]); err != nil {
			return nil, err
		}
	}
	if stripped, ok := s.sameMeaning(); ok {
		text = stripped
	}
	return applyBatch(text, syntax, deletions...)
}
