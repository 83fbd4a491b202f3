package rule

var riskRules = []*Rule{
	&knownMaliciousPackage, &dangerousCommand, &hardcodedSecret, &sensitiveEnvInline, &inlineShellScript,
	&shellChaining, &insecureTransport, &knownVulnerablePackage, &lookalikePackage, &privilegedContainer,
	&unpinnedPackage, &broadFilesystem, &autoApprove,
}

var driftRules = []*Rule{&configDrift, &shadowedServer}

var loadRules = []*Rule{
	&UnreadableConfig, &rejectedSyntax, &invalidEntry, &ignoredConfig, &ineffectiveDisable, &unexpandedVariable,
	&placeholderValue, &missingCommand, &unsetVariable, &portability,
}
