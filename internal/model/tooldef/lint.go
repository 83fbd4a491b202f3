package tooldef

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Lint finds the faults for which clients drop a tool or refuse a whole request.
// What is merely unusual, such as an array without items, passes.
func Lint(listing Listing) []Problem {
	var problems []Problem
	seen := map[string]int{}
	for _, tool := range listing.Tools {
		seen[tool.Name]++
		if seen[tool.Name] == 2 {
			problems = append(problems, Problem{Tool: tool.Name, Place: "name", What: "is used by more than one tool"})
		}
		report := func(place, what, quote string) {
			problems = append(problems, Problem{Tool: tool.Name, Place: place, What: what, Quote: quote})
		}
		tree := tool.Tree()
		if tool.Name == Unnamed {
			report("name", "is missing or empty", "")
		}
		input, _ := tree["inputSchema"].(map[string]any)
		lintHeaders(input, report)
		if input["type"] != "object" {
			report("inputSchema", `lacks "type": "object" at its root`, "")
		}
		for _, name := range undeclaredRequired(input) {
			report("inputSchema", "requires a property that it does not declare", name)
		}
		for _, key := range []string{"inputSchema", "outputSchema"} {
			if schema, ok := tree[key].(map[string]any); ok {
				lintSchema(schema, key, report)
			}
		}
	}
	return problems
}

// TopUnions finds the input schemas that some models' providers refuse, and with them the whole request.
func TopUnions(listing Listing) []Problem {
	var problems []Problem
	for _, tool := range listing.Tools {
		input := Tool{Raw: tool.Members()["inputSchema"]}.Members()
		for _, union := range []string{"oneOf", "anyOf", "allOf"} {
			if input[union] != nil {
				problems = append(problems, Problem{Tool: tool.Name, Place: "inputSchema." + union, What: "stands at the top of the schema, which some models' providers refuse"})
			}
		}
	}
	return problems
}

// lintHeaders checks the parameters that are also sent as headers. From 2026-07-28, HTTP clients must drop a tool with a bad one.
func lintHeaders(input map[string]any, report func(place, what, quote string)) {
	const key = "x-mcp-header"
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	taken := map[string]bool{}
	walkSchemas(input, "inputSchema", "", func(schema map[string]any, place, _ string) {
		value, present := schema[key]
		name, _ := value.(string)
		switch {
		case !present:
			return
		case name == "" || strings.ContainsFunc(name, isOdd):
			report(join(place, key), "is no name of an HTTP header", name)
		case taken[strings.ToLower(name)]:
			report(join(place, key), "names the header of another parameter", name)
		}
		taken[strings.ToLower(name)] = true
	})
}

func lintSchema(root map[string]any, place string, report func(place, what, quote string)) {
	anchors := map[string]bool{}
	resources := []map[string]any{root}
	walkSchemas(root, place, "", func(schema map[string]any, _, _ string) {
		for _, key := range []string{"$anchor", "$dynamicAnchor"} {
			if name, ok := schema[key].(string); ok {
				anchors["#"+name] = true
			}
		}
		if id, ok := schema["$id"].(string); ok {
			anchors[id] = true
			resources = append(resources, schema)
		}
	})
	walkSchemas(root, place, "", func(schema map[string]any, place, keyword string) {
		// Elsewhere, as in a branch of anyOf, "required" rightly names the parent's properties.
		if _, declares := schema["properties"]; declares && (keyword == "properties" || keyword == "items") {
			for _, name := range undeclaredRequired(schema) {
				report(place, "requires a property that it does not declare", name)
			}
		}
		ref, ok := schema["$ref"].(string)
		if !ok || anchors[ref] {
			return
		}
		base, fragment, _ := strings.Cut(ref, "#")
		local := base == "" || anchors[base]
		switch {
		case local && slices.ContainsFunc(resources, func(r map[string]any) bool { return points(r, fragment) }):
		case !local && strings.Contains(base, "//"):
			report(place, "has a $ref to the network", ref)
		default:
			report(place, "has a $ref that leads nowhere", ref)
		}
	})
}

func undeclaredRequired(schema map[string]any) []string {
	for _, key := range []string{"allOf", "anyOf", "oneOf", "$ref", "patternProperties", "if"} {
		if _, mayDeclareElsewhere := schema[key]; mayDeclareElsewhere {
			return nil
		}
	}
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	var missing []string
	for _, item := range required {
		name, isString := item.(string)
		if _, declared := properties[name]; isString && !declared {
			missing = append(missing, name)
		}
	}
	return missing
}

// walkSchemas visits schemas only, so that a "$ref" in an example or a parameter called "required" is not taken for a keyword.
func walkSchemas(node any, place, keyword string, visit func(schema map[string]any, place, keyword string)) {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			walkSchemas(item, join(place, strconv.Itoa(i)), keyword, visit)
		}
	case map[string]any:
		visit(node, place, keyword)
		for _, key := range slices.Sorted(maps.Keys(node)) {
			switch key {
			case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
				named, _ := node[key].(map[string]any)
				for _, name := range slices.Sorted(maps.Keys(named)) {
					walkSchemas(named[name], join(join(place, key), name), key, visit)
				}
			case "items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames",
				"unevaluatedItems", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
				walkSchemas(node[key], join(place, key), key, visit)
			}
		}
	}
}

// points reports whether a JSON pointer, written as a URL fragment, names something in root.
func points(root any, fragment string) bool {
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	steps := strings.Split(fragment, "/")
	if steps[0] != "" {
		return false
	}
	node := root
	for _, step := range steps[1:] {
		step = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
		found := false
		switch parent := node.(type) {
		case map[string]any:
			node, found = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
				node, found = parent[i], true
			}
		}
		if !found {
			return false
		}
	}
	return true
}
