# Checks the committed profiles, with no build, and sends the findings to code scanning. Copy this to .github/workflows/.
# YOUR-ORG/mpconv@YOUR-REF is a placeholder: the repository where you keep mpconv, and a tag or commit of it.
name: Scan the profiles

on:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  scan:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6

      - id: verify
        uses: YOUR-ORG/mpconv@YOUR-REF
        with:
          profiles: "*.profdata"
          args: --for clang-22 --strict

      - if: ${{ !cancelled() && steps.verify.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.verify.outputs.sarif }}
          category: mpconv-verify
