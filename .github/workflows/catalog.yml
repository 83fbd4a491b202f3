# Keeps the embedded catalog current. Servers run only in the job whose token cannot write.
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
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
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
      - run: go test ./internal/model/catalog/
      - uses: actions/upload-artifact@v4
        with:
          name: catalog
          path: ${{ env.DB }}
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
          head -c 60000 "$RUNNER_TEMP/log" | sed 's/^/    /' |
            gh pr create --head "$branch" --title 'Refresh the catalog' --body-file -

  smoke:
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
      - name: Start every server and count its tools
        run: '"$RUNNER_TEMP/mcpvet" smoke --all --sandbox --placeholders'
