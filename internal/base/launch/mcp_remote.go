package launch

import (
	"slices"
	"strings"
)

// MCPRemote is what a command line asks of mcp-remote.
type MCPRemote struct {
	URL string
	// Headers are "Name: value", in which it fills in ${NAME} from its own variables.
	Headers []string
	// Transport is the value of its flag, such as "sse-only".
	Transport string
	// Ignored are the tools that it hides. A * in one stands for any text.
	Ignored []string
	// ClientInfo and ClientMetadata are JSON, or @ and a file. They and Port are for its own login.
	ClientInfo, ClientMetadata, Port string
	// Unknown are the words that mean none of this.
	Unknown []string
}

// MCPRemote reads the arguments of that bridge, and is false for any other launch.
func (l Launch) MCPRemote() (r MCPRemote, found bool) {
	isIt := func(w Wrapper) bool { return w.Name == "mcp-remote" && w.Has(Bridge) }
	if !slices.ContainsFunc(l.Wrappers, isIt) {
		return r, false
	}
	r.URL = l.RemoteURL
	for args := l.Args; len(args) > 0; args = args[1:] {
		flag, value := args[0], ""
		if len(args) > 1 && listed("--header --transport --ignore-tool --static-oauth-client-info --static-oauth-client-metadata", flag) {
			value, args = args[1], args[1:]
		}
		switch {
		case flag == r.URL, listed("--allow-http --debug --silent", flag):
		case flag == "--header" && strings.Contains(value, ":"):
			r.Headers = append(r.Headers, value)
		case flag == "--transport" && listed("http-first http-only sse-first sse-only", value):
			r.Transport = value
		case flag == "--ignore-tool" && value != "":
			r.Ignored = append(r.Ignored, value)
		case flag == "--static-oauth-client-info" && value != "":
			r.ClientInfo = value
		case flag == "--static-oauth-client-metadata" && value != "":
			r.ClientMetadata = value
		case flag != "" && strings.Trim(flag, "0123456789") == "":
			r.Port = flag
		default:
			r.Unknown = append(r.Unknown, flag)
		}
	}
	return r, true
}
