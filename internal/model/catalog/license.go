package catalog

import (
	_ "embed" // for the list
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"
)

// osiList holds the ids that the SPDX License List 3.29.0 marks as approved by the Open Source Initiative.
//
//go:embed osi.txt
var osiList string

// maxExpression bounds the work on a stranger's expression, which grows exponentially with its operators.
const maxExpression = 200

// OpenSource reports whether an SPDX expression can be met with OSI-approved licences alone. Copyleft can.
// Text that is no expression, such as "SEE LICENSE IN LICENSE" or "MIT with Commons Clause", cannot.
func OpenSource(expression string) bool {
	expression = strings.TrimSpace(expression)
	if !strings.ContainsAny(expression, " (+") {
		return approved(expression)
	}
	if len(expression) > maxExpression {
		return false
	}
	if approvedInWords(expression) {
		return true
	}
	expression = standardised(expression)
	named, err := spdxexp.ExtractLicenses(expression)
	if err != nil {
		return false
	}
	met, err := spdxexp.Satisfies(expression, slices.DeleteFunc(named, func(license string) bool { return !approved(license) }))
	return err == nil && met
}

// approvedInWords takes an id as publishers spell it out: "MIT License", "Apache License, Version 2.0".
func approvedInWords(text string) bool {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " "))), func(word string) bool {
		return slices.Contains([]string{"the", "license", "licence", "version"}, word)
	})
	return approved(strings.Join(words, "-"))
}

// standardised lets an expression be evaluated although its operators are in lower case, or SPDX lacks one of its ids.
func standardised(expression string) string {
	words := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(expression))
	for i, word := range words {
		switch upper := strings.ToUpper(word); {
		case slices.Contains([]string{"AND", "OR", "WITH", "(", ")"}, upper):
			words[i] = upper
		case !approved(word) && !IsLicense(word) && (i == 0 || words[i-1] != "WITH"):
			words[i] = "LicenseRef-unknown"
		}
	}
	return strings.Join(words, " ")
}

// approved takes one licence, perhaps with a + or an exception. SPDX's exceptions only ever permit more.
func approved(license string) bool {
	id, _, _ := strings.Cut(license, " ")
	id = strings.TrimSuffix(id, "+")
	return slices.ContainsFunc(strings.Fields(osiList), func(known string) bool { return strings.EqualFold(known, id) })
}

// IsLicense reports whether text is a valid SPDX expression, open source or not.
func IsLicense(text string) bool {
	if text == "" || len(text) > maxExpression {
		return false
	}
	valid, _ := spdxexp.ValidateLicenses([]string{text})
	return valid
}
