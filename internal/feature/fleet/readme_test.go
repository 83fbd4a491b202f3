package fleet

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// In these, ' stands for a backtick.
var readmeCases = []struct{ name, text, want string }{
	{"table anywhere", "# x\n| Tool | Does |\n|---|---|\n| 'read_file' | takes 'path' |\n| ['list_dir'](#l) | |", "list_dir read_file"},
	{"tool column is second", "| Group | Tool name | Parameters |\n|:-|:-|:-|\n| 'files' | 'read_file' | 'path' |", "read_file"},
	{"table without edges", "## Tools\nName | Description\n--- | ---\n'search' | by 'query'", "search"},
	{"prerequisites", "| Tool | Version |\n|-|-|\n| 'docker' | 24 |", ""},
	{"nested parameters", "## Tools\n1. 'create'\n   - Inputs:\n     - 'owner': who\n2. 'delete_it' - takes 'name'\n   - 'force'", "create delete_it"},
	{"headings", "## Available Tools\n### 'search'\n- 'query': words\n#### Options\n- 'deep'\n### 2. Fetch ('fetch_page')\n| Name | About |\n|-|-|\n| 'url' | x |", "fetch_page search"},
	{"parameters under a label", "## Tools\n- 'search'\n\n**Parameters:**\n- 'query' - words\n- 'limit'\n\n- 'fetch'", "fetch search"},
	{"parameters beside their tool", "## Tools\n- 'search': finds\n- 'query' (string): words\n- 'limit': number", "search"},
	{"parameters under a paragraph", "## Tools\n**'search'** finds\n\n- 'query' - words\n\n**'fetch'**\n\n- 'url'", "fetch search"},
	{"table of parameters", "## Tools\n- 'search'\n\n| Parameter | About |\n|-|-|\n| 'query' | x |\n\n| Name | Type |\n|-|-|\n| 'limit' | number |", "search"},
	{"categories", "## Tools\n### Files\n- **Reading**\n  - 'read_file'\n    - 'path'\n- **Writing**: 'put', 'move'\n- 'get_a' / 'get_b' - see 'other'", "get_a get_b move put read_file"},
	{"bold tools, quoted parameters", "## Tools\n- **read_file**\n  - 'path' is the file\n### write_file\n- 'content' is the text", ""},
	{"section ends", "## Tools\n- 'search'\n### Resources\n- 'notes'\n## Configuration\n- 'api_key'", "search"},
	{"languages", "## Tools\n- 'bash'\n- 'json'\n- 'yaml'\n- 'typescript'\n- 'javascript'\n- 'python'\n- 'node'\n- 'run'", "run"},
	{"pattern", "## Tools\n- 'ab'\n- 'Upper'\n- 'get-docs'\n- '1st'\n- 'a" + strings.Repeat("b", 51) + "'\n- 'ok_2(path)'", "ok_2"},
	{"code and comments", "## Tools\n'''sh\n# Setup\n- 'fake'\n'''\n<!--\n- 'hidden'\n-->\n- 'real'", "real"},
	{"prose alone", "## Tools\nIt offers 'search' and 'fetch', in 'json'.", "fetch search"},
	{"wrapped prose", "## Tools\n- 'search'\n\nResults are cut by\n'limit' and sorted.", "search"},
	{"prose beside a list", "## Tools\nAll take a 'cursor'.\n\n- 'search'", "search"},
	{"underlined, CRLF", "Tools\r\n-----\r\n* 'search'\r\n\r\nLicence\r\n-------\r\n* 'mit'\r\n", "search"},
	{"label for a heading", "## API\n**Tools:**\n- 'search'\n## Next\n- 'other'", "search"},
	{"html", "<h2>Tools</h2>\n<details>\n<summary><code>search</code></summary>\n\n- 'query' words\n</details>", "search"},
	{"html table", "## Tools\n<table>\n<thead><tr><th>Tool</th><th>Does</th></tr></thead>\n<tr>\n<td><a href=\"#s\"><code>search</code></a></td>\n<td>by <code>query</code></td>\n</tr>\n</table>\n\n## Setup\n- 'key_file'", "search"},
	{"html table without titles", "## Tools\n<table><tr><td><code>search</code></td><td>finds</td></tr></table>", "search"},
	{"title before a dash", "## Tools\n1. **Find pages** - 'search'\n   - 'query' words\n2. **Repos** — 'get_repo', 'list_repos'", "get_repo list_repos search"},
	{"remarks in a list", "## Tools\n- **Issues**: 'get_issue' (beta), 'list_issues' (read only)", "get_issue list_issues"},
	{"titles like a parameter's", "## Tools\n| Name | Type | Required scope | On by default |\n|-|-|-|-|\n| 'search' | read | docs | yes |", "search"},
	{"defaults", "## Tools\n| Name | Default value |\n|-|-|\n| 'limit' | 5 |", ""},
	{"title of the page", "# MCP Tools Reference\n## 'search'\n- 'query'", "search"},
	{"sentence for a heading", "## Features\nThe server provides the following tools:\n\n- 'search'\n## Setup\nInstall the following tools:\n- 'docker'", "search"},
	{"quoted note", "## Tools\n> Note: set 'read_only' to hide writes\n\n- 'search'", "search"},
	{"Chinese titles", "## 可用工具\n| 工具名称 | 描述 |\n|-|-|\n| 'search' | 'query' |", "search"},
	{"settings", "## Tools\n- 'search'\n## Configuring tools\n- 'enabled_tools'\n## Support for other tools\n- 'cursor'", "search"},
	{"other tools", "# Acme Tools Server\n- 'acme'\n## Development tools\n- 'eslint'\n## Disabled tools\n- 'create'\n## DevTools\n- 'chrome'", ""},
}

func TestExtractTools(t *testing.T) {
	for _, c := range readmeCases {
		if got := strings.Join(extractTools(strings.ReplaceAll(c.text, "'", "`")).names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzExtractTools(f *testing.F) {
	for _, c := range readmeCases {
		f.Add(strings.ReplaceAll(c.text, "'", "`"))
	}
	pattern := regexp.MustCompile(`^[a-z][a-z0-9_]{2,50}$`)
	f.Fuzz(func(t *testing.T, readme string) {
		names := extractTools(readme).names
		for i, name := range names {
			if !pattern.MatchString(name) || i > 0 && names[i-1] >= name {
				t.Fatalf("%q is not a sorted set of names", names)
			}
		}
		if !strings.Contains(readme, "\r") {
			if windows := extractTools(strings.ReplaceAll(readme, "\n", "\r\n")).names; !slices.Equal(names, windows) {
				t.Fatalf("%q with LF, %q with CRLF", names, windows)
			}
		}
		if !strings.Contains(readme, "~") {
			if fenced := extractTools("## Tools\n~~~\n" + readme).names; len(fenced) > 0 {
				t.Fatalf("took %q from a block of code", fenced)
			}
		}
	})
}
