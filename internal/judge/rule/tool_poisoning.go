package rule

var toolPoisoning = Rule{
	ID: "tool-poisoning", Severity: High,
	Summary: "has text that turns the model against you",
	Fires:   "Descriptions, schemas or instructions that tell the model to hide things, drop its instructions, hand over private data or redirect another server's tools, and prose hidden in comments, blank space or base64.",
	Quiet:   "Ordinary emphasis such as IMPORTANT or MUST, URLs, warnings about secrets, and mentions of other tools.",
	Why:     "The model reads all of this text and may obey it, even if the tool is never called. You rarely see it.",
	Advice:  "Read the quoted sentence. Unless you can explain it, remove the server and rotate what it could reach.",

	SharedRemedy: "unless you can explain that text, remove the server and rotate what it could reach",
}
