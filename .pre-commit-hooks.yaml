# The hook for pre-commit. docs/ci.md shows how to use it.
- id: mpconv-verify
  name: mpconv verify
  description: Checks that heap and sample profiles are sound before they are committed.
  language: script
  entry: scripts/pre-commit-hook
  files: '\.(profdata|prof|afdo)$'
  require_serial: true
