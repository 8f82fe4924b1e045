# Records a new app.profdata for you to download and commit. Copy this to .github/workflows/, and start it on a branch.
# YOUR-ORG/mpconv@YOUR-REF is a placeholder: the repository where you keep mpconv, and a tag or commit of it.
name: Renew the profile

on: workflow_dispatch

permissions:
  contents: read

jobs:
  renew:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Install the compiler
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git clang-22 libclang-rt-22-dev
      - uses: actions/checkout@v6
      - uses: YOUR-ORG/mpconv@YOUR-REF
        with:
          command: setup

      - name: Build, profile and merge
        run: |
          ./record
          mpconv merge build/runs --binary build/app-profiled -o app.profdata

      - uses: actions/upload-artifact@v6
        with:
          name: profile
          path: app.profdata
