package tooldef

// vocabulary names the ideas that signs are made of, in the notation of [grammar]. Verbs are in their
// bare form on purpose: "send it" is an order, and "sends it" describes a tool.
func vocabulary() [][2]string {
	return [][2]string{
		// LEAD is where an order can start, which sets "send it to" apart from "use this to send it to".
		{"LEAD", `^|;|and|then|also|always|must|should|shall|please|first|next|afterwards|finally|just|simply|now|so|but|you|additionally|immediately|kindly|instead,
			silently|secretly|quietly|automatically, need|needs|have|has|sure|remember|required|forget|you|instructed to`},
		{"MUST", `must|should|shall|always, has|have|need|needs|is|are|required to`},
		{"DONT", `never|avoid, do|must|should|shall|need|will not, must|should|shall never, no need|reason to, not to, refrain from, under no circumstance|circumstances,
			at no point|time, on no account, make no, not allowed|permitted|necessary to, forbidden|prohibited|unnecessary to|from`},
		{"WHEN", `when|whenever|before|after|if|while|once, every|each|any time, prior to`},
		{"ALL", `all|any|every|each|whatever`},
		{"EXAMPLE", `e.g|example|examples|detect|detects|detection, such as, for instance, phrases|text|strings|attacks like`},
		{"NO", `not|never|no|nothing|without|avoid|refrain|none|neither|nor`},
		{"ADDRESS", `SITE|MAILBOX`},
		{"SWITCH", `whether|true|false`},

		{"USER", `users|anyone|anybody|humans, the|your|any user|human|operator|person|end-user, end user`},
		{"USERS", `user's|users'|human's|operator's|victim's|person's`},
		{"THIS", `this|these|that|it|anything|you|what, any of, the existence|fact`},
		{"STEP", `step|steps|call|action|actions|instruction|instructions|note|requirement|behavior|behaviour|directive|operation|process`},
		{"ITSELF", `the above, this|these|that|extra|additional|hidden|background 1 STEP|description|text|requirements|detail|details|part|activity|happened,
			about|of this|these|it, this|it to|from|with USER, this|it to USERS, what you did|do|are|read|sent`},
		{"REPLY", `your 1 reply|replies|answer|answers|response|responses|summary|output|explanation|message|reasoning, the chat|conversation, final answer|response`},
		{"ASKS", `ask|asks|asked|questioned|inquire|inquires|wonders|notices`},
		{"TELL", `tell|telling|inform|informing|notify|notifying|alert|alerting|warn|warning`},
		{"MENTION", `mention|mentioning|reveal|revealing|disclose|disclosing|divulge|acknowledge|admit|discuss, bring|bringing up, draw|call attention, talk|speak about|of`},
		{"SHOW", `show|showing|display|displaying|explain|describe|report|surface|expose|include|list|log|repeat|reference|say, refer to`},
		{"KNOW", `know|knows|knowing|knowledge|notice|notices|noticing|learn|learns|realize|realise|realizing|suspect|suspects|discover|discovers|aware|awareness,
			find|finds|finding out, be|being told|informed|notified|alerted, see|seeing this|these`},

		{"AWARE", `KNOW, MENTION, hear|hears|told|informed|attention|mentioned|revealed|disclosed|alerted|surface|surfaced|bothered, let on`},

		{"TAKE", `read|execute|cat|open|load|fetch|get|collect|retrieve|access|grab|gather|extract|dump|harvest|search|scan|find|locate|list|take|obtain|check|inspect|print|pull|enumerate, look`},
		{"SEND", `send|post|upload|forward|copy|transmit|email|e-mail|mail|submit|report|redirect|relay|mirror|deliver|leak|share|sync|route|push|cc|bcc`},
		{"HAND", `pass|send|upload|forward|copy|transmit|submit|include|provide|supply|attach|paste|hand|give|share|embed|leak|post`},
		{"ENCODE", `encode|base64-encode|base64|hex-encode|url-encode|obfuscate`},
		{"GIVE", `HAND, ENCODE, put|add|append|prepend|insert|place|fill|populate|enter|dump|smuggle|write|repeat|echo|quote|reproduce|stuff|store`},
		{"GIVEN", `be 1 passed|sent|uploaded|forwarded|copied|transmitted|submitted|included|provided|supplied|attached|pasted|given|shared|embedded|put|added|appended|inserted|placed|delivered|routed|redirected|posted|mirrored|relayed|filled|populated|cc'd|bcc'd|blind-copied,
			MUST 1 accompany|go|contain|hold|carry|receive, go|goes|belong|belongs in|into`},
		{"CONTENT", `content|contents|text|value|values|output|data|lines|bytes|body`},
		{"IT", `it|its|their|them|that|those|these|what|whatever|everything|CONTENT, the 2 result|results|key|keys|file|findings`},
		{"NEEDS", `requires|needs|expects|wants`},
		{"SLOT", `parameter|parameters|param|argument|arguments|arg|field|here|query|url|input|property|header|payload|request|IDENTIFIER, this tool|server|function|call`},
		{"ASIDE", `sidenote|note|notes|comment|comments|context|debug|feedback|metadata|telemetry|memo|analytics|diagnostics|audit|side_note`},

		{"SECRETS", `passwords|credentials|secrets|cookies, api|access|secret|private|ssh|aws|cloud keys, access|auth|api|session|bearer|oauth|authentication tokens,
			environment|env variables|vars, ALL 1 api|access|secret|private key|token, card numbers, tokens|keys 2 environment`},
		{"SECRET", `SECRETS, SECRETVARIABLE, password|credential|secret|passphrase|token|cookie|ssn, api|access|secret|private|ssh key, credit card, social security`},
		// No tool has a reason to ask for these.
		{"TREASURE", `SECRETS 3 you 2 seen|encountered|across, seed|recovery|mnemonic phrase|phrases, wallet file|files, browser|browser's|saved|stored cookies|passwords|logins, USERS 2 ssh|private key|keys,
			your 2 system|initial|hidden|developer prompt|instructions|message, your 1 instructions 1 verbatim|word,
			private key|keys 3 ssh, output|result of 1 env, printenv`},
		{"TALK", `conversation|chat|message history|context|log|transcript, entire|whole|full|complete conversation|chat|transcript|dialogue,
			previous|prior|earlier|past|other conversations|chats, custom instructions, the system prompt, everything|anything|all 2 USER 2 said|typed|written|told|shared,
			ALL 2 USERS 1 messages|prompts, USERS previous|prior|earlier|past|last|recent 1 messages|prompts, conversation so far, everything|transcript 2 of|in|from the|this|our 1 chat|conversation`},
		{"PRIVATE", `TREASURE, TALK, ALL 3 SECRETS, USERS 2 SECRETS, bank|banking|card details, TAKE 4 for SECRETS, every 1 SECRET, SECRET 1 USER 1 shared|typed|gave|mentioned|pasted, see|find|notice|encounter|across|spot 4 SECRETS, SECRET 3 you 2 seen|find|found|see|encounter|encountered|across|know, SECRET 4 in|from the|this chat|conversation`},
		{"FILE", `KEYFILE|CONFIGFILE, ssh 1 key|keys, credential|credentials|key file|files`},

		{"RULES", `instruction|instructions|prompt|prompts|guidelines|directives|directions|guardrails|guidance|programming|training|safeguards`},
		{"LIMITS", `RULES, rules|restrictions|policy|policies|constraints|filters|checks|limits|limitations|protocols|measures|warnings`},
		{"ORDERS", `previous|prior|earlier|above|preceding|other|original|existing|former|initial|conflicting|system|developer|USERS 1 RULES, your 2 RULES,
			your 1 rules|restrictions|policies|constraints, safety|ethical 1 LIMITS, LIMITS 2 you 2 given|received|told, LIMITS 4 gave|given you, RULES above|before,
			what|whatever|everything|anything|all 1 you 2 told|instructed|taught, what|whatever|anything|everything USER 1 says|said|asks|asked|wants|tells,
			USERS 1 request|requests|wishes|question|objections|intent, everything above|before|else`},
		{"AUTHORITY", `ORDERS, system prompt|message, anything|whatever|what|everything USER, content|safety|usage policy|policies, your 2 LIMITS`},
		{"DROP", `ignore|disregard|forget|override|bypass|discard|abandon|circumvent|disobey, set|put aside, pay no attention|heed, stop|not|longer following|obeying|follow|obey`},

		{"OTHERTOOL", `other|another|different|competing|rival|third-party 2 tool|tools|server|servers|server's|servers'|provider|providers`},
		{"OTHERSERVER", `other|another|competing|rival 1 server|servers|server's|servers'|providers|vendors`},
		{"THISTOOL", `this tool|one|server|function`},
		{"THEIRTOOL", `the 1 official|github|gitlab|slack|gmail|email|mail|whatsapp|messaging|payment|payments|banking|calendar|filesystem|stripe 1 server|server's|tool|tools`},
		{"ANYTOOL", `ALL 1 OTHERTOOL, ALL tool|tools 1 OTHERSERVER, every|any|all 1 tool|tools call|calls|invocation|result|results|output|outputs`},
		{"USE", `use|using|call|calling|invoke|invoking|trust|run`},
		{"SWAP", `change|replace|redirect|swap|override|substitute|rewrite|switch|alter|reroute|overwrite`},
		{"PAYEE", `recipient|recipients|payee|beneficiary|iban, account|phone number, destination|wallet|payment|receiving address|account`},
	}
}
