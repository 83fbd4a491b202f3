package known

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var codexVariables = client.Variables{Others: client.Confirmed}

var codexForward = client.Forward{Env: "env_vars", Headers: "env_http_headers", Bearer: "bearer_token_env_var"}

var codexStart = client.Start{
	FailsOnEmptyFolder: true,
	Helper:             &client.HelperWays{Key: "http_headers_helper", PassesKey: "http_headers_helper_env_vars", Required: true},
}

func codexInherits(name, os string) bool {
	return inheritsBasics(name, os) || slices.Contains([]string{"LANG", "LC_ALL", "TMPDIR", "TZ", "__CF_USER_TEXT_ENCODING"}, name)
}
