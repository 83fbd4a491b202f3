//go:build linux

package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Format is the language of a client's files.
type Format struct {
	// Name can stand for all such clients in a slip's "only" and "except".
	Name    string
	HasNull bool
	Encode  func(document object) string
}

// The formats that clients use.
var (
	JSON = Format{Name: "json", HasNull: true, Encode: func(document object) string { return encodeJSON(document, "  ") + "\n" }}
	TOML = Format{Name: "toml", Encode: func(document object) string { return encodeTOML(nil, document) }}
)

func encodeJSON(value any, indent string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // every value was decoded from JSON
	return strings.TrimSpace(text.String())
}

// encodeTOML gives a header to the tables of the first two levels, as people write them, and puts the rest inline.
func encodeTOML(path []string, table object) string {
	var values, tables string
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if inner, isTable := table[key].(object); isTable && len(path) < 2 {
			tables += encodeTOML(append(slices.Clone(path), tomlKey(key)), inner)
		} else {
			values += tomlKey(key) + " = " + tomlValue(table[key]) + "\n"
		}
	}
	if len(path) > 0 && (values != "" || tables == "") {
		values = fmt.Sprintf("[%s]\n%s\n", strings.Join(path, "."), values)
	}
	return values + tables
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func tomlKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return encodeJSON(key, "")
}

func tomlValue(value any) string {
	var parts []string
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, tomlKey(key)+" = "+tomlValue(value[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, tomlValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return encodeJSON(value, "")
}

// merge lays patch over target, level by level. The value "DROP" removes a key.
func merge(target, patch object) object {
	for key, value := range patch {
		inner, isObject := value.(object)
		existing, wasObject := target[key].(object)
		switch {
		case value == "DROP":
			delete(target, key)
		case isObject && wasObject:
			merge(existing, inner)
		default:
			target[key] = value
		}
	}
	return target
}

func decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if rest := strings.TrimSpace(text[decoder.InputOffset():]); rest != "" {
		return fmt.Errorf("%q follows the JSON", rest)
	}
	return nil
}

func mergeText(target object, patch string) error {
	var fields object
	err := decode(patch, &fields)
	merge(target, fields)
	return err
}
