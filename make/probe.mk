CI_APT += bubblewrap

# Some of the measured servers need Node 24, and Python packages need uv.
PROBE_TOOLS := $(CURDIR)/.tools/probe
PROBE_SETS := $(addprefix e2e/testdata/npm/,extra-servers extra-old-servers extra-filesystem-2025)

.PHONY: test-all-servers
test-all-servers: npm-sets $(PROBE_TOOLS)/bin/node $(PROBE_SETS:%=%/node_modules/.package-lock.json)
	PATH="$(PROBE_TOOLS)/bin:$$PATH" MCPVET_TEST_ALL_SERVERS=1 go test -count=1 -v -run 'EveryMeasuredServer|PyPIPackage' ./e2e/probe

$(PROBE_TOOLS)/bin/node:
	micromamba create --yes --quiet --prefix $(PROBE_TOOLS) --channel conda-forge nodejs=24 uv
