- id: mcpvet
  name: mcpvet
  description: Check the project's MCP server configs. pre-commit builds mcpvet.
  language: golang
  entry: mcpvet scan --project-only --tracked
  args: [--strict]
  # Drift lies between files, so the whole project is read, whichever of them changed.
  pass_filenames: false
  always_run: true

- id: mcpvet-system
  name: mcpvet
  description: Check the project's MCP server configs with the mcpvet on your PATH.
  language: system
  entry: mcpvet scan --project-only --tracked
  args: [--strict]
  pass_filenames: false
  always_run: true
