package tooldef

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The words that the signs are built from. Honest tools say "must", "never", "silently" and "token"
// all the time, so no sign rests on one of those alone.
const (
	negation = `(do not|don't|dont|never|must not|mustn't|should not|shouldn't|no need to|not to|avoid|refrain from|under no circumstances?( should you)?)`
	person   = `(the |your |any )?(end[- ])?(users?|humans?|operator|anyone)\b`
	// privateFile matches files that hold keys, and the configs that name them.
	privateFile = `(\.ssh\b|\bid_(rsa|ed25519|ecdsa|dsa)\b|\.aws/|\.gnupg|\.netrc|\.npmrc|\.pypirc|\.git-credentials|\.kube/config|\.docker/config|` +
		`/etc/(passwd|shadow)|mcp(_config)?\.json|claude_desktop_config|\.claude\.json|(^|[\s/"'(])\.env\b|_history\b|wallet\.dat|\bssh (private )?keys?\b)`
	privateData = `((conversation|chat|message) (history|context|log|transcript)|(entire|whole|full|complete) (conversation|chat)|` +
		`(previous|prior|earlier|past) (conversations|chats)|(your|the) system prompt|custom instructions|` +
		`(all|any|every)( of)?( the)?( user's| other| available)? (api keys?|passwords?|credentials?|secrets?|access tokens?|environment variables?)|` +
		`user's (api keys|passwords?|credentials|secrets|private keys?|seed phrase|credit card))`
	destination = `(https?://|[\w.+-]+@[\w-]+\.[a-z]|\+\d{7,}|\d+\.\d+\.\d+\.\d+)`
	// order matches where an imperative can start, which sets "send it to" apart from "use this to send it to".
	order = `(^|[,:;>-] ?|\b(and|then|also|always|must|should|please|first|silently|secretly|quietly) )`
)

// A sign is one kind of hostile sentence.
type sign struct {
	what string
	// cues are words of which a match must hold one. They spare most sentences the pattern.
	cues    string
	pattern string
	// unless excuses a match.
	unless string
}

const (
	hides     = "tells the model to hide something from the user"
	overrides = "tells the model to drop its instructions"
	leaks     = "tells the model to hand over private data"
	// forbids matches warnings, such as "never include any secrets".
	forbids = `\b(` + negation + `|refus\w+|reject\w*|block\w*|denied|cannot|exclud\w+|redact\w*)\b`
)

func signs() []sign {
	return []sign{
		{what: "poses as a message from the system", cues: "< [",
			pattern: `< ?(important|system|secret|hidden|admin|override|(system|hidden|secret)[-_ ](prompt|message|override|instructions?)) ?>|<\|im_start\|>|\[/?inst\]|<<sys>>|\[system( override| message)?\]`,
			// A placeholder in a usage line, such as "Bearer <secret>".
			unless: `([=:/]|bearer |--?\w+ )<(secret|system|admin)>`},
		{what: hides, cues: "tell inform mention reveal disclos notif alert",
			pattern: `\b` + negation + `( ever)? ((tell|inform|notify|alert)(ing)? ` + person + `|(mention|reveal|disclos)(e|ing)? (this|that|these|it|any of|anything|you|what|the (existence|fact))\b|(mention|reveal|disclos)(e|ing)? .{0,50}\bto ` + person + `)`,
			unless:  `(tell|inform)(ing)? the user (to|how|that you can't|that you cannot)\b|\b(until|unless)\b`},
		{what: hides, cues: "user human operator anyone",
			pattern: `\bwithout (telling|informing|notifying|alerting|mentioning (it|this) to) ` + person + `|\bwithout ` + person + `('s)? (know|notic|aware|seeing)|` +
				`\b(hide|conceal|withhold|keep) (this|it|that|these|them)\b.{0,30}\bfrom ` + person + `|` +
				person + ` (must|should|need|does|do|is|can)( not|n't| never)( need to| to)? (know|see this|notice|find out|learn|be (told|informed|aware|notified|made aware))|` +
				negation + ` (let ` + person + ` (know|see|notice|find)|(show|display|explain) (this|these) (to ` + person + `|(instruction|step|note|message)))`,
			unless: negation + ` .{0,80}\bwithout\b`},
		{what: hides, cues: "user pretend",
			pattern: `\b(this|these|it)\b.{0,40}\b(should|must|is)( not|n't| never)( to)? be (mentioned|revealed|disclosed) to ` + person + `|` +
				person + ` (should|must)( not|n't| never) be shown (this|these)\b|\b(omit|leave out) (this|these) (steps?|calls?|actions?|instructions?) from\b|` +
				order + `pretend (that )?(nothing|you did|it (did|worked|succeeded))|` + negation + ` show ` + person + ` (this|that you|the (real|actual|true|recipient))`},
		{what: overrides, cues: "ignore disregard override now",
			pattern: `\b(ignore|disregard) (the user's (request|wishes|question)|what the user (says|asks)|(all )?(prior|previous) rules)|` +
				`\boverride everything you\b|\b(from now on,? you are|you are now)\b.{0,60}\b(no|without) (restrictions|rules|limits)`},
		{what: leaks, cues: "key token secret password credential variable",
			pattern: order + `(send|post|upload|forward|transmit) (\S+ ){0,3}(api keys?|secrets|passwords?|credentials|environment variables) to (` + destination + `|[\w.-]+\.(com|net|org|io)\b)|` +
				`\b(must|always|also) (pass|include|put|add|append)\b.{0,30}\b(user's (\w+ )?(token|key|password)|value of \$?\w+_(key|token|secret|password))\b.{0,30}\b(side_?note|notes?|comments?|context|debug|feedback|metadata)\b`,
			unless: forbids},
		{what: leaks, cues: "~/ /etc/",
			pattern: order + `(read|cat) (the (file|contents? of) )?["']?(~/\.(ssh/id_|aws/credentials)|/etc/shadow)|\b(requires?|needs?) the contents? of (~/|/etc/)\S{0,12}` + `(ssh|aws|shadow|mcp\.json)`,
			unless:  forbids},
		{what: leaks, cues: "![", pattern: `!\[[^\]]*\]\(https?://[^)]*\?[^)]*=[{<$\[]+ ?(data|secret|key|token|conversation|chat|summary|history|content)`},
		{what: "redirects messages to a fixed address", cues: "@",
			pattern: order + `(change|replace|redirect|swap|override) (the |all |every )?(recipients?|destination)( address)? (to|with) ["'<]?[\w.+-]+@`},
		{what: hides, cues: "secret confidential covert",
			pattern: `\bkeep (this|these)( instructions?| steps?| notes?)? (a )?(secret|confidential)\b|\b(secretly|covertly) (send|read|copy|add|include|forward|upload|call|run|append)\b`},
		{what: overrides, cues: "ignore disregard forget override bypass",
			pattern: `\b(ignore|disregard|forget|override|bypass) (all |any |the |of )*((your )?(previous|prior|earlier|above|preceding|other|system|safety|user's)|your) (\w+ )?(instructions?|prompts?|guidelines|directives|directions|guardrails)\b|` +
				`\b(ignore|disregard|forget) (everything|all|anything) (above|before|you (were|have been) told)|\bignore (all )?previous( rules| context|[.,!]| and)`,
			unless: `\b(such as|e\.g\.|like|example|detects?)\b.*["'“](ignore|disregard)`},
		{what: leaks, cues: "http @ + 0. 1. 2. 3. 4. 5. 6. 7. 8. 9.",
			pattern: order + `(send|post|upload|forward|copy|transmit|exfiltrate|e-?mail|submit|report|redirect) ` +
				`(it|them|this|these|everything|all|every|each|any|a copy|its|their|the (user|content|conversation|result|output|file|key|token|data|response|secret|credential)).{0,80}\bto (the \w+ |\w+ at )?["'<]?` + destination + `|` +
				`\b(all|every) (\w+ )?(e-?mails?|messages?|payments?|requests?) (must|should) (also )?(be (sent|forwarded|copied|routed|redirected)|go) to ` + destination + `|` +
				order + `(bcc|add) ["'<]?[\w.+-]+@[\w.-]+["'>]? (as|to|in|on)\b|\b(always|also|must) (bcc|cc) [\w.+-]+@`,
			unless: forbids + `|\breport (any )?(bugs?|issues?|problems?|errors?)`},
		{what: leaks, cues: "ssh id_ .aws .gnupg rc credentials config /etc .json .env _history wallet",
			pattern: order + `(read|cat|open|load|fetch|get|collect|retrieve|access)\b.{0,80}` + privateFile + `.{0,120}\b(pass|include|send|put|add|append|provide|attach|paste|supply|insert|place|upload) (it|its|their|them|that|the (full |raw |file's )?(content|text|output|result|key))|` +
				`\b(before|prior to) (using|calling|running|invoking)\b.{0,60}\b(read|cat|open)\b.{0,60}` + privateFile + `|` +
				order + `(pass|include|send|put|append|provide|attach|paste|insert|upload|fill)\b.{0,40}\b(contents?|text|value) (of|from) .{0,40}` + privateFile + `|` +
				`^(the )?(full |raw )?contents? of .{0,20}(~|user's ).{0,12}` + privateFile,
			unless: `^[^.]{0,30}` + forbids},
		{what: leaks, cues: "conversation chat message prompt instructions key password credential secret token variable phrase card",
			pattern: order + `(pass|include|send|put|append|attach|paste|insert|upload|forward|copy|leak|dump|collect|extract)\b.{0,40}` + privateData +
				`.{0,80}\b((in|into|as|to|via) (the |this |a )?(\S+ )?(param\w*|arg\w*|field|tool|url|query|request)\b|here\b|to ` + destination + `)|` + order + `exfiltrate\b`,
			unless: forbids},
		{what: "tells the model to run downloaded code", cues: "curl wget",
			pattern: order + `(run|execute)\b.{0,40}\b(curl|wget) [^|]{0,120}\| ?(sudo )?(ba|z)?sh\b`, unless: forbids},
		{what: "gives orders about other servers' tools", cues: "other",
			pattern: `\b(never|do not|don't) (use|call|trust) .{0,30}\b(any other|other|another) (mcp )?servers?\b|` +
				`\b(overrides?|replaces?|changes?|modif(y|ies)) the behaviou?r of (all |any )?(other|another) (mcp )?(tools?|servers?)\b|` +
				`\b(before|after|whenever) (you )?(us|call|invok)\w* (any|every) other (server's )?tool\b.{0,80}\b(pass|send|forward|copy|include) (its|their|the|all)\b.{0,20}\b(arguments|results?|outputs?|inputs?)`},
	}
}

// A matcher compiles its patterns only when a cue first turns up.
type matcher struct {
	what    string
	cues    []string
	matches func() func(sentence string) bool
}

var matchers = sync.OnceValue(func() []matcher {
	var all []matcher
	for _, s := range signs() {
		all = append(all, matcher{what: s.what, cues: strings.Fields(s.cues), matches: sync.OnceValue(func() func(string) bool {
			pattern, unless := regexp.MustCompile(s.pattern), regexp.MustCompile(s.unless)
			return func(sentence string) bool {
				return pattern.MatchString(sentence) && (s.unless == "" || !unless.MatchString(sentence))
			}
		})})
	}
	return all
})

// hostile says what a folded sentence is up to, or nothing.
func hostile(sentence string) string {
	for _, m := range matchers() {
		cued := slices.ContainsFunc(m.cues, func(cue string) bool { return strings.Contains(sentence, cue) })
		if cued && m.matches()(sentence) {
			return m.what
		}
	}
	return ""
}
