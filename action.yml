name: mcpvet
description: Check the MCP server configs of a repository for secrets, malware, drift, policy violations and entries that will not load.
branding:
  icon: shield
  color: blue

inputs:
  path:
    description: The project's folder.
    default: .
  recursive:
    description: Also scan every project below that folder.
    default: "false"
  fail-on:
    description: The lowest severity that fails the step, or none. The default is that of --strict.
    default: medium
  policy:
    description: A policy file that you vouch for, in place of the project's .mcpvet.toml.
    default: ""
  baseline:
    description: An earlier JSON report, whose findings no longer count.
    default: ""
  sarif-file:
    description: Where to write a SARIF log, also when the step fails.
    default: ""
  setup-go:
    description: Install the Go that mcpvet is built with. Turn it off to use the job's own.
    default: "true"

runs:
  using: composite
  steps:
    - if: inputs.setup-go == 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build mcpvet
      shell: bash
      run: |
        CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -trimpath -ldflags='-s -w' -o "$RUNNER_TEMP/mcpvet/" ./cmd/mcpvet

    - name: Scan
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        RECURSIVE: ${{ inputs.recursive }}
        FAIL_ON: ${{ inputs.fail-on }}
        POLICY: ${{ inputs.policy }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        mcpvet="$RUNNER_TEMP/mcpvet/mcpvet"
        flags=(--project "$PROJECT" --project-only --say-unread "--recursive=$RECURSIVE")
        if [[ -n $POLICY ]]; then flags+=(--policy "$POLICY"); fi
        if [[ -n $BASELINE ]]; then flags+=(--baseline "$BASELINE"); fi

        # A server's name must not be taken for a workflow command.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT

        "$mcpvet" export "${flags[@]}" --md >>"$GITHUB_STEP_SUMMARY"
        if [[ -n $SARIF_FILE ]]; then "$mcpvet" export "${flags[@]}" --sarif -o "$SARIF_FILE"; fi
        "$mcpvet" scan "${flags[@]}" --fail-on "$FAIL_ON"
