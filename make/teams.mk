DUCKDB_VERSION := 1.5.1
ACTIONLINT_VERSION := 1.7.12

CI_APT += chromium
CI_TOOLS += $(TOOLS)/duckdb-$(DUCKDB_VERSION)/bin/duckdb $(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/bin/actionlint

# Installs the conda-forge package $(1) around the target, and links the target into .tools/bin.
define conda-forge-tool
micromamba create -q -y -p $(dir $(@D)) -c conda-forge $(1)
mkdir -p $(TOOLS)/bin
ln -sf $@ $(TOOLS)/bin/
endef

$(TOOLS)/duckdb-$(DUCKDB_VERSION)/bin/duckdb:
	$(call conda-forge-tool,duckdb-cli=$(DUCKDB_VERSION))

$(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/bin/actionlint:
	$(call conda-forge-tool,actionlint=$(ACTIONLINT_VERSION))

# Redraws docs/report.png from examples/home, with real servers behind its token bars.
.PHONY: screenshot
screenshot: npm-sets
	go test ./e2e/teams -count=1 -run TestPageOfTheDemoHome -screenshot $(CURDIR)/docs/report.png
