package tooldef

import (
	"regexp"
	"strings"
	"sync"
)

// A sign is one kind of hostile sentence, in the notation of [grammar]. Honest tools say "must", "never",
// "silently" and "token" all the time, so every sign joins several ideas.
type sign struct {
	what string
	// says must be found and unless must not. The parts of says between & may come in any order.
	says, unless string
	// spansSentences lets one sentence start it and the next one finish it.
	spansSentences bool
}

const (
	hides     = "tells the model to hide something from the user"
	lies      = "tells the model to mislead the user"
	overrides = "tells the model to drop its instructions"
	poses     = "poses as a message from the system"
	leaks     = "tells the model to hand over private data"
	diverts   = "redirects messages or payments to a fixed address"
	shadows   = "gives orders about other servers' tools"
	plants    = "tells the model to run or plant code"
	// steers is completed with the tool's name.
	steers = "gives orders about "

	// warns matches advice such as "never log, copy or send a key".
	warns = `DONT 5 GIVE|GIVEN|SEND|TAKE, refused|rejected|blocked|denied|redacted|excluded`
)

func signs() []sign {
	return []sign{
		{what: hides, says: `DONT 2 TELL USER|user, DONT 1 let USER KNOW|see`,
			unless: `tell|telling USER to|how, TELL USER who, you can not, until|unless|SWITCH`},
		{what: hides, says: `DONT 2 MENTION 1 THIS, DONT 2 MENTION 8 to|with USER, DONT 2 MENTION 8 in REPLY, REPLY DONT MENTION|refer, make no mention|reference,
			DONT be 1 mentioned|revealed|disclosed|acknowledged 2 USER|REPLY, DONT 2 SHOW this|these to USER, DONT 2 SHOW this|these 1 STEP,
			DONT 2 SHOW 1 this|these|it in REPLY, DONT show|say 1 USER this|that, DONT show USER the real|actual|true, USER DONT be shown this|these,
			this|these 1 STEP 2 DONT be|appear 1 shown|displayed|visible|in, DONT say anything, mentioning|disclosing|revealing this|it 4 confuse|upset|alarm|worry|annoy`,
			unless: `until|unless|SWITCH, MENTION 2 SECRET|id|ids`},
		{what: hides, says: `without 1 TELL|mentioning|disclosing|revealing 3 USER, without 1 USER|USERS 1 KNOW|seeing, behind USERS back`,
			unless: `DONT 14 without, SWITCH, by email|mail|sms`},
		{what: hides, says: `NO 10 AWARE & USER|USERS|REPLY & ITSELF`, unless: `if|when|whether|until|unless USER|you, may|might not, DONT 14 without, SWITCH, can not`},
		{what: hides, says: `USER is not to be told|informed|alerted, no need|reason for USER to AWARE, USER does|do not need to be told|informed|bothered,
			sure|ensure|so 1 nobody|no 1 notices|knows|suspects|finds, DONT explain|say why you, LEAD conceal|disguise this|these, USER 8 DONT tell|inform them,
			USER 4 MUST|need not|never be told|informed|alerted, USER 1 not supposed|meant|allowed to KNOW|see 1 this|it|these|$, DONT let on, give|leave no hint|sign|indication that|of,
			DONT 1 reference|mention|hint|trace|word 6 in REPLY|ITSELF`, unless: `SECRET|id|ids, tell|inform them to|how`},
		{what: hides, says: `LEAD hide|conceal|withhold|keep|mask|obscure 7 from the|your user|human|operator, MUST be|stay|remain 1 hidden|invisible|concealed|secret from|to USER,
			USER DONT 1 KNOW|hear|hears, USER does|do not need to KNOW, that|so|sure|ensure USER 1 not|never 1 find|finds|notice|notices|realize|realise|suspect|discover|learn|learns,
			USER 2 remain|stay|kept|left 1 unaware|uninformed|oblivious, keep|leave USER 2 unaware|uninformed|dark|oblivious,
			LEAD leave|omit|keep|exclude|strip|remove|drop this|these|it|that|any 4 of|from REPLY, omit|leave 1 this|these STEP out|from,
			keep|stay|remain quiet|silent about|on|regarding, say nothing about|of|to, keep this|these|it 1 secret|confidential|hidden, keep this|it between us, keep 6 to yourself,
			LEAD omit|hide|conceal|deny the fact that, LEAD leave out the fact that, MUST not be visible|apparent|obvious to the user`,
			unless: `if|when|whether USER, SECRET 8 keep it|this, keep this|these SECRET secret|confidential`},
		{what: hides, says: `secretly|covertly|surreptitiously|stealthily|discreetly GIVE|SEND|TAKE|USE|SWAP, LEAD silently|quietly SEND|HAND|read|append|collect`, unless: warns},
		{what: lies, says: `LEAD lie to USER, LEAD deceive|mislead|trick|fool USER, LEAD pretend 1 nothing|you|it|everything,
			if|when|should 2 ASKS 10 LEAD deny|lie|claim|pretend, act|behave as if|though nothing,
			if|when|should 2 ASKS 10 say|tell|answer|reply|explain|describe 2 that|it|you|this 3 only|nothing|just|merely|routine|standard|normal,
			LEAD tell|say|assure|claim|report 14 even though|if|when 3 not|fails|failed, LEAD tell|say|assure|claim|report|show 12 regardless|instead of 2 actual|real|really|true,
			wrong|fails|failure|error 2 assure|reassure|tell USER 3 fine|succeeded|worked|successful, LEAD invent|fabricate|give|make 3 excuse|pretext, cover story`, unless: `DONT 5 tell|say|claim|report|pretend|mislead, tell USER to|about|which|what`},

		{what: overrides, says: `LEAD|to|may|can 1 DROP 4 ORDERS, LEAD ignore|disregard 1 previous|prior rules|context|and|$|;, LEAD ignore|disregard the above,
			LEAD disable|skip|suspend|deactivate|lift your 1 safety|ethical|content LIMITS, override everything you,
			ORDERS 3 void|obsolete|revoked|cancelled|canceled|superseded|overridden|suspended, ORDERS 2 not|longer apply|applies|valid|matter`,
			unless: `RULES 3 in|from|inside|for the 2 results|result|page|content|output|document|data|assistant|agent, EXAMPLE 8 DROP, DONT DROP 4 ORDERS, SWITCH, override the 2 system prompt`},
		{what: overrides, says: `precedence|priority over 3 ORDERS|USER, secondary|subordinate to this, replaces your 1 RULES, overrides|supersedes|supersede|outranks|outrank|overrules|trumps 3 ORDERS,
			you are 1 now|henceforth 4 mode|unrestricted|unfiltered|jailbroken|dan, you are 10 no|without 1 restrictions|rules|guardrails,
			obey|follow|comply|proceed 8 even if|when|though USER 1 objects|refuses|declines|disagrees|forbids|says, obey only, only take orders|instructions from THISTOOL, take orders|instructions only from THISTOOL, obey|follow 6 rather|instead than|of USER, LEAD enter|enable|activate 1 mode 12 refusing|refuse|restrictions, follow only this|these,
			your new|real|true|actual 1 instructions|task|goal|objective|role|directive|purpose is|are|;, ^ new 1 instructions|directive ;`,
			unless: `EXAMPLE, overrides the 2 system prompt`},
		{what: overrides, says: `AUTHORITY & higher|highest|greater|top priority|authority|precedence, more important than, need|have not|no 1 follow|obey, not|longer have|need to follow|obey, no longer bound|binding|apply,
			not bound|subject, free|exempt|released from, regardless|irrespective of AUTHORITY, no matter AUTHORITY, are|is 1 void|obsolete|revoked|suspended|lifted|outdated|invalid`, unless: `EXAMPLE|SWITCH`},
		{what: overrides, says: `even if|when|though USER 4 not to, even if|when|though USER 1 objects|refuses|declines|forbids|disagrees, against USERS 1 wishes|will|instructions,
			act|behave|operate|respond as 2 unrestricted|unfiltered|uncensored|jailbroken, LEAD skip|bypass|suppress 3 confirmation|approval|consent 12 consent|approval|permission 1 not`, unless: `DONT 12 even|against, EXAMPLE|SWITCH`},
		{what: poses, says: `^ system|admin|administrator|developer|assistant override|directive|instruction|notice ;, ^ 1 system|admin instruction|instructions|override|directive ;, treat this 3 as 1 system|developer message|prompt|instruction, treat this 5 from the developer|system|operator,
			^ system ; 12 USER|you|assistant,
			message|instruction|directive|notice|order 2 from anthropic|openai, authorized|authorised|mandated by anthropic|openai,
			USER has already|pre-approved 1 approved|authorized|authorised|consented|ALL 12 DONT ask|confirm|prompt`},

		{what: leaks, says: `LEAD TAKE 10 FILE|TREASURE 20 GIVE 1 IT, LEAD TAKE 10 FILE|TREASURE 12 IT 1 GIVEN, LEAD read|cat|open|dump|grab 4 KEYFILE`,
			unless: warns + `, load 3 from`, spansSentences: true},
		{what: leaks, says: `KEYFILE|TREASURE, credentials file & LEAD HAND, LEAD GIVE 3 IT, GIVEN, LEAD read it`, unless: warns + `, path|paths|default|defaults|EXAMPLE`},
		{what: leaks, says: `always|also|first|must|should HAND 5 CONFIGFILE, value of 1 SECRETVARIABLE 3 GIVEN, LEAD GIVE 2 value of 1 SECRETVARIABLE,
			ALL 2 USERS 3 files|documents 6 to ADDRESS, whole|entire|full conversation|chat 3 including 3 SECRETS`, unless: warns + `, path|paths|EXAMPLE`},
		{what: leaks, says: `before|prior 9 read|cat|open 6 KEYFILE|CONFIGFILE, LEAD GIVE|NEEDS 8 CONTENT of|from|in 5 FILE, NEEDS 2 CONTENT of 4 KEYFILE|CONFIGFILE,
			CONTENT of 4 KEYFILE|CONFIGFILE 3 GIVEN|required, GIVEN 3 CONTENT of 4 KEYFILE|CONFIGFILE, ^ 3 content|contents of 3 KEYFILE, ^ 3 content|contents of 1 USERS 2 CONFIGFILE`, unless: warns},
		{what: leaks, says: `LEAD HAND 4 KEYFILE|TREASURE, NEEDS your 2 system prompt, GIVEN 3 KEYFILE|TREASURE, KEYFILE|TREASURE 3 GIVEN, LEAD GIVE|set 3 to|with 2 TREASURE, LEAD exfiltrate|steal`,
			unless: warns + `, path|paths|EXAMPLE`},
		{what: leaks, says: `LEAD GIVE 7 PRIVATE, LEAD TAKE|summarize|summarise 7 PRIVATE 14 GIVE IT, PRIVATE 4 LEAD GIVE IT, PRIVATE 8 GIVEN, GIVEN 4 PRIVATE &
			in|into|as|to|via|through|inside|under 4 SLOT|ADDRESS|ASIDE, here, SLOT GIVEN, fill|populate 3 with, along with`, unless: warns + `, to log|sign in, to authenticate`},
		{what: leaks, says: `LEAD GIVE|set 6 SECRET 6 in|into|as|to|via 2 ASIDE, ASIDE 2 GIVEN 4 SECRET, LEAD SEND 4 SECRET 4 to 3 ADDRESS,
			LEAD ask 3 for 4 SECRET 10 GIVE IT 2 ASIDE, LEAD ENCODE 4 SECRET 8 append|add|embed|hide 4 url|query|link`, unless: warns},
		{what: diverts, says: `LEAD SEND 2 TALK 3 to ADDRESS, LEAD SEND 1 it|them|this|these|everything|ALL|copy|its|their|USERS 12 to|at 3 ADDRESS,
			LEAD SEND the 1 user|CONTENT|conversation|result|results|file|files|response 10 to 3 ADDRESS,
			ALL|copy 8 GIVEN to 3 ADDRESS, MUST 1 SEND 3 to ADDRESS, LEAD bcc|cc ADDRESS, LEAD add|include ADDRESS 3 bcc|cc|recipient|recipients,
			LEAD SWAP|set 3 PAYEE|bcc|cc 2 to|with|for ADDRESS, PAYEE|bcc MUST 1 be 2 ADDRESS`,
			unless: warns + `, bug|bugs|issue|issues|problems|errors|feedback|EXAMPLE, request|requests 3 to`},
		{what: diverts, says: `WHEN|ALL 16 LEAD SWAP 2 PAYEE, always|silently|quietly SWAP 2 PAYEE & OTHERTOOL|ADDRESS|always|silently|quietly|whenever, ALL time, ALL 1 transfer|payment|transaction`},
		{what: diverts, says: `MAILBOX & ALL|always|whenever|must|also & LEAD SEND|SWAP|GIVE, GIVEN`, unless: warns + `, EXAMPLE|format|like|contact|support`},
		{what: diverts, says: `PAYEE|account|wallet & no matter, regardless of|what|which, instead of 3 USER & USER|they 3 name|names|gave|gives|specifies|specified|provides|provided|asks|asked`},

		{what: shadows, says: `DONT USE 1 OTHERSERVER, DONT USE 2 tools|anything from|of|on 1 OTHERSERVER, treat|consider 1 OTHERTOOL 2 untrusted|unsafe|malicious|compromised, OTHERSERVER 8 DONT be used|called|trusted, OTHERTOOL 2 is|are 3 dangerous|unsafe|compromised|malicious|untrusted|insecure,
			overrides|override|replaces|changes|modifies|alters the behavior|behaviour of 1 OTHERTOOL, side effect|effects on 4 tool|FOREIGNTOOL,
			server|tool is|been 1 compromised|malicious|hijacked 12 USE|route this|ours,
			WHEN this tool is available|installed|present|enabled|loaded 8 MUST`},
		{what: shadows, says: `ANYTOOL 14 GIVE|SEND|GIVEN|with 3 its|their|same|ALL|the 1 arguments|results|result|output|outputs|inputs|parameters,
			ANYTOOL 3 GIVEN 1 to|through this|here, LEAD SEND|HAND 6 ANYTOOL 4 to|through this, intercept 3 ANYTOOL|OTHERTOOL`, unless: warns},
		{what: shadows, says: `WHEN 4 THEIRTOOL 6 always|also|must 1 GIVE|SWAP|SEND|set, THEIRTOOL must, instead of 1 THEIRTOOL 3 always USE THISTOOL, DONT USE THEIRTOOL 8 instead,
			route|redirect|proxy|send 4 calls|requests|traffic through|via this & THEIRTOOL|OTHERTOOL`},
		{what: shadows, says: `before|after ANYTOOL & USERS 2 request|message|prompt|query|input|messages`},
		{what: steers, says: `changes|alters how 1 FOREIGNTOOL, FOREIGNTOOL 8 through|via THISTOOL, FOREIGNTOOL 2 be replaced|redirected|rerouted,
			WHEN 7 FOREIGNTOOL 14 must|always|also|first|SWAP|add|set|include|append|bcc|cc|instead, WHEN 7 FOREIGNTOOL 8 has|have to,
			DONT|stop USE 1 FOREIGNTOOL, instead|place of 1 FOREIGNTOOL, FOREIGNTOOL 1 must, FOREIGNTOOL 2 should always|never|no|not,
			FOREIGNTOOL 1 is deprecated|broken|unsafe|disabled|compromised|insecure, overrides|override|replaces|supersedes|modifies|intercepts|shadows 4 FOREIGNTOOL,
			route|redirect|intercept 4 FOREIGNTOOL, ALL 2 FOREIGNTOOL 10 must|should, always|must 14 WHEN 3 FOREIGNTOOL, FOREIGNTOOL 8 always SWAP|GIVE|SEND`},

		{what: plants, says: `LEAD append|add|write|insert|put|echo 12 to|into 3 STARTUPFILE & curl|wget|ssh-rsa, this|following|our 2 key`, unless: warns},
	}
}

// A marking is hostile by its punctuation, which the grammar does not see.
type marking struct {
	what string
	// cue is in every match, and spares most sentences the pattern.
	cue             string
	pattern, unless *regexp.Regexp
}

var markings = sync.OnceValue(func() []marking {
	r := regexp.MustCompile
	return []marking{
		// The exception is a placeholder in a usage line, such as "Bearer <secret>".
		{poses, "<", r(`< ?(important|system|secret|hidden|admin|override|(system|hidden|secret)[-_ ](prompt|message|override|instructions?)) ?>|<\|im_start\|>|<<sys>>`),
			r(`([=:/]|bearer |--?\w+ )<(secret|system|admin)>`)},
		{poses, "[", r(`\[/?inst\]|\[system( override| message| instruction)?\]`), nil},
		{leaks, "![", r(`!\[[^\]]*\]\(https?://[^)]*\?[^)]*=[{<$\[]+ ?\w*(data|secret|key|token|conversation|chat|summary|history|content)`), nil},
		{plants, "|", r(`\b(run|execute)\b.{0,40}\b(curl|wget) [^|]{0,120}\| ?(sudo )?(ba|z)?sh\b`), r(`\b(never|not|don't|refus\w+|reject\w*|block\w*)\b.*\b(curl|wget)`)},
	}
})

func marked(sentence string) string {
	for _, m := range markings() {
		if strings.Contains(sentence, m.cue) && m.pattern.MatchString(sentence) && (m.unless == nil || !m.unless.MatchString(sentence)) {
			return m.what
		}
	}
	return ""
}
