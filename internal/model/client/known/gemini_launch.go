package known

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var geminiVariables = client.Variables{
	Expands: client.Braces | client.Bare | client.Defaulted, OnWindows: client.Percent, Others: client.Confirmed,
	Unset: client.StaysAsText, BareAnywhere: true, Again: geminiExpandsAgain,
}

var geminiStart = client.Start{
	FallsBackToShell: true,
	Withholds:        geminiWithholds,
	Drops: []string{
		"BASH_ENV", "CLASSPATH", "CORECLR_ENABLE_PROFILING", "CORECLR_PROFILER_PATH", "DOTNET_STARTUP_HOOKS",
		"DYLD_FALLBACK_FRAMEWORK_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FORCE_FLAT_NAMESPACE", "DYLD_FRAMEWORK_PATH",
		"DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH", "ELECTRON_RUN_AS_NODE", "ENV", "JAVA_TOOL_OPTIONS", "LD_AUDIT", "LD_DEBUG",
		"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_PROFILE", "NODE_CLI_FLAGS", "NODE_OPTIONS", "NODE_PATH", "PERL5DB", "PERL5LIB",
		"PERL5OPT", "PYTHONPATH", "PYTHONSTARTUP", "RUBYLIB", "RUBYOPT", "_FORCE_NODE_OPTIONS", "_JAVA_OPTIONS",
	},
}

func geminiInherits(name, _ string) bool {
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, "GEMINI_CLI_") || strings.HasPrefix(name, "GIT_CONFIG_") {
		return true
	}
	isListed := slices.Contains([]string{
		"AWS_DEFAULT_REGION", "AZURE_CLIENT_ID", "AZURE_TENANT_ID", "CLIENT_ID", "CONNECTION_STRING", "DATABASE_URL", "DB_URI",
		"FIREBASE_PROJECT_ID", "GOOGLE_CLOUD_ACCOUNT", "GOOGLE_CLOUD_PROJECT", "SLACK_WEBHOOK_URL", "TWILIO_ACCOUNT_SID",
	}, name)
	return !isListed && !slices.ContainsFunc(
		[]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "AUTH", "CREDENTIAL", "CREDS", "PRIVATE", "CERT"},
		func(word string) bool { return strings.Contains(name, word) })
}

// geminiWithholds picks the values that Gemini CLI takes for secrets, under any name.
func geminiWithholds(name, value string) bool {
	return !strings.HasPrefix(name, "GEMINI_CLI_") && geminiSecrets().MatchString(value)
}

var geminiSecrets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)-{5}BEGIN (\w+ PRIVATE KEY|CERTIFICATE)|(http|https|ftp|smtp)://[^:\s]+:[^@\s]+@|` +
		`(gh[opusr]|github_pat)_\w{36}|AIzaSy[\w-]{33}|AKIA[a-z\d]{16}|eyJ[\w-]*\.[\w-]*\.|[rs]k_(test|live)_[a-z\d]{24}|xox[abpr]-\w`)
})

// geminiExpandsAgain reads a value as a shell would: an unset variable is empty, and \$ is a dollar sign.
// It sees only the variables that a server would inherit.
func geminiExpandsAgain(m host.Machine, text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return geminiDollars().ReplaceAllStringFunc(text, func(written string) string {
		if written == `\$` {
			return "$"
		}
		name, operator, word := strings.Trim(written, "${}"), "", ""
		if i := strings.IndexAny(name, "+-"); i >= 0 {
			name, operator, word = strings.TrimSuffix(name[:i], ":"), name[i:i+1], name[i+1:]
		}
		value := m.Getenv(name)
		if !geminiInherits(name, m.OS) || geminiWithholds(name, value) {
			value = ""
		}
		if operator == "-" && value == "" || operator == "+" && value != "" {
			return word
		}
		return value
	})
}

var geminiDollars = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\$|\$\{[^{}]+\}|\$[A-Za-z_]\w*`) })
