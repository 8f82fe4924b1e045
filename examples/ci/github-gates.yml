# Both gates on every pull request. Copy this to .github/workflows/.
# YOUR-ORG/mpconv@YOUR-REF is a placeholder: the repository where you keep mpconv, and a tag or commit of it.
name: Profile gates

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gates:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Install the compiler
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git clang-22 libclang-rt-22-dev
      - uses: actions/checkout@v6

      - name: Build and profile
        id: record
        run: ./record

      - name: Does the profile still suit this build?
        uses: YOUR-ORG/mpconv@YOUR-REF
        with:
          command: verify
          profiles: app.profdata
          binary: build/app
          settings: mpconv.args

      - name: Does this build use more memory?
        id: diff
        if: ${{ !cancelled() && steps.record.outcome == 'success' }}
        uses: YOUR-ORG/mpconv@YOUR-REF
        with:
          command: diff
          before: app.profdata
          after: build/runs
          after-binary: build/app-profiled
          settings: mpconv.args

      - name: Keep the report
        if: ${{ !cancelled() && steps.diff.outputs.json != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: memory-diff
          path: ${{ steps.diff.outputs.json }}
