package rule

var invalidSchema = Rule{
	ID: "invalid-schema", Severity: Medium,
	Summary: "has a tool that clients may refuse",
	Fires:   "An input schema whose root is not an object, a `required` name without its property, a `$ref` that leads nowhere or to the network, and two tools of one name.",
	Quiet:   "Local `$ref`s, unions, and objects or arrays that leave their contents open.",
	Why:     "Clients drop such a tool, and some model APIs refuse the whole request.",
	Advice:  "Update the server. An old release often breaks when its dependencies move on.",

	SharedRemedy: "update the server, or report this to its author",
}
