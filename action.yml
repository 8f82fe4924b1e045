# The GitHub action. Its logic is in scripts/action, which takes the inputs from the environment alone.
name: mpconv
description: Checks a heap or CPU profile against a build, or compares two, and puts the verdict in the job's summary.

inputs:
  command:
    description: verify, diff, or setup to put mpconv on the PATH and do no more.
    default: verify
  profiles:
    description: For verify, the files, directories or patterns to check, one a line.
  binary:
    description: The programs, libraries or directories of them that give the names, one a line.
  before:
    description: For diff, the baseline, as a file or a directory of runs.
  after:
    description: For diff, the new side, as a file or a directory of runs.
  before-binary:
    description: As binary, for the earlier build.
  after-binary:
    description: For diff, as binary for the new side alone.
  settings:
    description: A file of options, which mpconv reads as @FILE.
  args:
    description: More options, written as in such a file. No shell reads them.
  working-directory:
    description: The folder that the paths are relative to.
    default: .
  mpconv:
    description: The path of an mpconv to run. Without it, one is built and cached.

outputs:
  verdict:
    description: passed or failed; error if the check could not be made; none if diff was given no gate.
    value: ${{ steps.gate.outputs.verdict || steps.find.outputs.verdict || steps.build.outputs.verdict }}
  markdown:
    description: The path of the report as Markdown.
    value: ${{ steps.gate.outputs.markdown }}
  sarif:
    description: The path of the report as SARIF.
    value: ${{ steps.gate.outputs.sarif }}
  junit:
    description: The path of the report as JUnit XML.
    value: ${{ steps.gate.outputs.junit }}
  json:
    description: The path of the report as JSON.
    value: ${{ steps.gate.outputs.json }}

runs:
  using: composite
  steps:
    - id: find
      name: Look for mpconv
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" find'
      env:
        INPUT_MPCONV: ${{ inputs.mpconv }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - id: cache
      if: steps.find.outputs.missing == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}

    - id: build
      name: Build mpconv
      if: steps.find.outputs.missing == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" build'
      env:
        MPCONV_FOLDER: ${{ steps.find.outputs.folder }}

    # It is saved now, because a job whose gate fails would save nothing at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}

    - id: gate
      name: Run mpconv
      if: inputs.command != 'setup'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" gate'
      env:
        MPCONV_FOLDER: ${{ steps.find.outputs.folder }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PROFILES: ${{ inputs.profiles }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_BEFORE: ${{ inputs.before }}
        INPUT_AFTER: ${{ inputs.after }}
        INPUT_BEFORE_BINARY: ${{ inputs.before-binary }}
        INPUT_AFTER_BINARY: ${{ inputs.after-binary }}
        INPUT_SETTINGS: ${{ inputs.settings }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
