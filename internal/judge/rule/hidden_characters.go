package rule

var hiddenCharacters = Rule{
	ID: "hidden-characters", Severity: High,
	Summary: "has characters that only the model sees",
	Fires:   "Zero-width, direction, tag or escape characters in a tool's definition or in the instructions.",
	Quiet:   "Emoji sequences, and the joiners that scripts such as Persian and Hindi need.",
	Why:     "They can carry orders that no review shows.",
	Advice:  "Switch the server off until its author has removed them.",

	SharedRemedy: "switch the server off until its author has removed them",
}
