# The package store's tests use the real launchers of Python packages.
UV_VERSION := 0.12.21
PIPX_VERSION := 1.10.1

CI_TOOLS += $(TOOLS)/uv-$(UV_VERSION)/bin/uv $(TOOLS)/pipx-$(PIPX_VERSION)/bin/pipx

$(TOOLS)/uv-$(UV_VERSION)/bin/uv:
	$(call conda-forge-tool,uv=$(UV_VERSION))

$(TOOLS)/pipx-$(PIPX_VERSION)/bin/pipx:
	$(call conda-forge-tool,pipx=$(PIPX_VERSION))

.PHONY: test-launchers
test-launchers: $(TOOLS)/uv-$(UV_VERSION)/bin/uv $(TOOLS)/pipx-$(PIPX_VERSION)/bin/pipx
	MCPVET_TEST_ALL_LAUNCHERS=1 go test -count=1 -v ./e2e/installed
	MCPVET_TEST_ALL_LAUNCHERS=1 go test -count=1 -v -run Uvx ./e2e/registry
