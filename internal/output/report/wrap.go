package report

// Wrapping is the document of wrap.
type Wrapping struct {
	Header
	// Wrapper is the server that this run generated, if it did.
	Wrapper *GeneratedServer `json:"wrapper"`
	Gaps    []Gap            `json:"gaps"`
}

// GeneratedServer is a wrapper as the catalog now has it.
type GeneratedServer struct {
	Name           string  `json:"name"`
	Dir            string  `json:"dir"`
	InstallCmd     string  `json:"install_cmd"`
	Tools          int     `json:"tools"`
	Score          float64 `json:"score"`
	Classification string  `json:"classification"`
}

// Gap is a CLI or an API that lacks a server of its own.
type Gap struct {
	Name      string `json:"name"`
	CLIOrAPI  string `json:"cli_or_api"`
	Generated bool   `json:"wrapper_generated"`
	Notes     string `json:"notes"`
}
