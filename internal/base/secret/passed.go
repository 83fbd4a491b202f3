package secret

import "strings"

const passedLead = storedLead + "env:"

// Passed is how a URL or a header of "mcpvet run" names one of the entry's variables. No client fills it in, so the
// value stays out of the arguments, which every program can see.
func Passed(variable string) string { return passedLead + variable + "}" }

// FillPassed replaces each Passed in a text, in one pass.
func FillPassed(text string, valueOf func(variable string) string) string {
	parts := strings.Split(text, passedLead)
	for i := 1; i < len(parts); i++ {
		variable, rest, closed := strings.Cut(parts[i], "}")
		if closed && IsKey(variable) {
			parts[i] = valueOf(variable) + rest
		} else {
			parts[i] = passedLead + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// PassedIn lists the variables that a text names.
func PassedIn(text string) (variables []string) {
	FillPassed(text, func(variable string) string {
		variables = append(variables, variable)
		return ""
	})
	return variables
}
