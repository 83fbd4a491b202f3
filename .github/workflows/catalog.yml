# Keeps the embedded catalog current. Servers run only in a job whose token cannot write.
name: catalog

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  DB: internal/model/catalog/catalog.json

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go build -o "$RUNNER_TEMP/mcpvet" ./cmd/mcpvet
      # Exit 1 or 3 leaves the entries concerned as they were, and the pull request shows why.
      - name: Refresh figures, versions and hashes
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          mcpvet() { "$RUNNER_TEMP/mcpvet" "$@" --db "$DB" >> "$RUNNER_TEMP/log" 2>&1 || [ $? -ne 2 ]; }
          mcpvet catalog refresh
          mcpvet verify --all --update
      - uses: actions/upload-artifact@v4
        with:
          name: catalog
          path: ${{ env.DB }}
      - uses: actions/upload-artifact@v4
        with:
          name: log
          path: ${{ runner.temp }}/log

  measure:
    needs: refresh
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: catalog
          path: internal/model/catalog
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Prepare the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          pipx install uv
      - run: go build -o "$RUNNER_TEMP/mcpvet" ./cmd/mcpvet
      - run: make test-measure
      - name: Measure the npm entries
        # An entry that cannot be measured stays as it was, and the log says why.
        continue-on-error: true
        run: make measure-catalog MEASURING_NODE="$(command -v node)"
      - uses: actions/upload-artifact@v4
        with:
          name: measured
          path: ${{ env.DB }}
      - name: Start the other servers
        continue-on-error: true
        run: |
          jq -r '.tools[] | select(.ecosystem != "npm") | .name' "$DB" |
            xargs "$RUNNER_TEMP/mcpvet" smoke --sandbox --placeholders

  propose:
    needs: measure
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      # Only the one file is taken from the job in which servers ran.
      - uses: actions/download-artifact@v4
        with:
          pattern: "{measured,log}"
          path: ${{ runner.temp }}/results
      - run: cp "$RUNNER_TEMP/results/measured/catalog.json" "$DB"
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go test ./internal/model/catalog/
      - name: Propose the change
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git diff --quiet && exit 0
          branch="catalog-$GITHUB_RUN_ID"
          git switch -c "$branch"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m 'Refresh the catalog' "$DB"
          git push origin "$branch"
          head -c 60000 "$RUNNER_TEMP/results/log/log" | sed 's/^/    /' |
            gh pr create --head "$branch" --title 'Refresh the catalog' --body-file -
