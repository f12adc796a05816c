name: canonrun
description: Prove that every Go test that was written is a test that ran, and keep the evidence. Needs go on PATH.

inputs:
  args:
    description: Flags and packages, without --out. Quotes group words; nothing is expanded or run.
    default: ""
  working-directory:
    description: The folder to start in.
    default: .
  artifact-name:
    description: The artifact that keeps the evidence. Give each job of a workflow its own.
    default: canonrun
  merge:
    description: Run no test, and merge the artifacts whose names match this pattern. args then go to `canonrun merge`.
    default: ""
  reuse:
    description: >-
      In a pull request or a merge queue, carry results over from this artifact of the base branch's last passing run.
      Needs the permission `actions: read`. A push runs afresh, as a release should.
    default: ""
  cache-binaries:
    description: >-
      If "true", save and restore the test binaries with go's build cache. It pays only where restoring is quicker than
      linking. A persistent runner keeps both without it.
    default: "false"

outputs:
  evidence:
    description: The folder of the sealed run. --collect-only makes none.
    value: ${{ steps.folders.outputs.work }}/evidence

# Inputs reach a script only through its environment, never as part of its text.
runs:
  using: composite
  steps:
    # Outside the checkout, so that the tree stays clean.
    - name: Choose the folders
      id: folders
      shell: bash
      run: |
        if ! command -v go >/dev/null; then
          echo "::error title=canonrun::go is not on PATH: run actions/setup-go first"
          exit 1
        fi
        work=$(mktemp -d "$RUNNER_TEMP/canonrun.XXXXXX")
        # Other actions cannot read the paths of Git Bash.
        if [[ $RUNNER_OS == Windows ]]; then work=$(cygpath -m "$work"); fi
        build_cache=$(GOTOOLCHAIN=local go env GOCACHE)
        {
          echo "work=$work"
          echo "binaries=${CANONRUN_CACHE:-$RUNNER_TEMP/canonrun-cache}"
          echo "build-cache=$build_cache"
        } >>"$GITHUB_OUTPUT"

    - name: Restore the binaries
      id: restore
      if: inputs.cache-binaries == 'true'
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ steps.folders.outputs.binaries }}
          ${{ steps.folders.outputs.build-cache }}
        key: canonrun-${{ runner.os }}-${{ runner.arch }}-${{ inputs.artifact-name }}@${{ github.sha }}
        restore-keys: canonrun-${{ runner.os }}-${{ runner.arch }}-${{ inputs.artifact-name }}@

    # The job's go settings are meant for its own module, and its go may be older than canonrun's go.mod asks.
    - name: Build canonrun
      id: build
      shell: bash
      env:
        WORK: ${{ steps.folders.outputs.work }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        unset GOOS GOARCH GOEXPERIMENT
        export GOFLAGS=-mod=readonly GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0
        # A copy inside another repository must not take that one's commit for its version.
        if [[ -d .git ]] && git rev-parse HEAD &>/dev/null; then stamp=auto; else stamp=false; fi
        go build -buildvcs="$stamp" -o "$WORK/bin/" ./cmd/canonrun

    - name: Fetch the runs to merge
      if: inputs.merge != ''
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ inputs.merge }}
        path: ${{ steps.folders.outputs.work }}/runs

    # Not from a cache: a pull request can save one, and its own is found first. Only a push's jobs can write that push's artifacts.
    - name: Find the base branch's run
      id: base
      if: inputs.reuse != '' && inputs.merge == '' && (github.event_name == 'pull_request' || github.event_name == 'merge_group')
      continue-on-error: true # Every test then runs.
      uses: actions/github-script@v8
      env:
        ARTIFACT: ${{ inputs.reuse }}
      with:
        script: |
          const {pull_request, merge_group} = context.payload
          const branch = pull_request?.base.ref ?? merge_group.base_ref.replace('refs/heads/', '')
          const {data: own} = await github.rest.actions.getWorkflowRun({...context.repo, run_id: context.runId})
          // A fork's branch can have the base's name, so the event is what tells them apart. The newest runs come first,
          // and one page is enough: an older run's artifacts expire sooner, and less of it could be carried.
          const {data} = await github.rest.actions.listWorkflowRuns(
            {...context.repo, workflow_id: own.workflow_id, branch, event: 'push', status: 'success', per_page: 10})
          for (const run of data.workflow_runs) {
            // Asked for by name, so that it cannot lie on a later page. An expired artifact is still listed.
            const {data: kept} = await github.rest.actions.listWorkflowRunArtifacts(
              {...context.repo, run_id: run.id, name: process.env.ARTIFACT})
            if (kept.artifacts.every(artifact => artifact.expired)) continue
            // A tag can have the base's name too.
            const {data: since} = await github.rest.repos.compareCommitsWithBasehead(
              {...context.repo, basehead: `${run.head_sha}...refs/heads/${branch}`, per_page: 1})
            if (since.behind_by === 0) return core.setOutput('run', run.id)
          }
          core.notice(`${branch} has no passing run that still holds ${process.env.ARTIFACT}, so every test runs`)

    - name: Fetch the run to reuse
      id: reused
      if: steps.base.outputs.run != ''
      continue-on-error: true
      uses: actions/download-artifact@v7
      with:
        name: ${{ inputs.reuse }}
        run-id: ${{ steps.base.outputs.run }}
        github-token: ${{ github.token }}
        path: ${{ steps.folders.outputs.work }}/base

    - name: Run canonrun
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_ARGS: ${{ inputs.args }}
        ACTION_MERGE: ${{ inputs.merge }}
        ACTION_REUSE: ${{ steps.reused.outcome }}
        ACTION_WORK: ${{ steps.folders.outputs.work }}
        ACTION_CACHE: ${{ inputs.cache-binaries == 'true' && steps.folders.outputs.binaries || '' }}
      run: |
        work=$ACTION_WORK
        # xargs reads quotes and evaluates nothing.
        args=()
        if [[ $ACTION_ARGS == *[![:space:]]* ]]; then
          xargs printf '%s\0' <<<"$ACTION_ARGS" >"$work/args"
          while IFS= read -r -d '' arg; do args+=("$arg"); done <"$work/args"
        fi
        if [[ -n $ACTION_CACHE ]]; then export CANONRUN_CACHE=$ACTION_CACHE; fi
        # In a container the checkout is another user's, and actions/checkout trusts it only for its own step.
        n=${GIT_CONFIG_COUNT:-0}
        for folder in "$GITHUB_WORKSPACE" "$GITHUB_WORKSPACE/*"; do
          export "GIT_CONFIG_KEY_$n=safe.directory" "GIT_CONFIG_VALUE_$n=$folder" "GIT_CONFIG_COUNT=$((n + 1))"
          n=$((n + 1))
        done
        if [[ -z $ACTION_MERGE ]]; then
          if [[ $ACTION_REUSE == success ]]; then args=(--reuse "$work/base" "${args[@]}"); fi
          args=(--out "$work/evidence" "${args[@]}")
        else
          shopt -s nullglob dotglob
          runs=("$work"/runs/*)
          # A lone artifact is unpacked without a folder of its own.
          if [[ -f $work/runs/SHA256SUMS ]]; then runs=("$work/runs"); fi
          args=(merge --out "$work/evidence" "${args[@]}" "${runs[@]}")
        fi
        unset ACTION_ARGS ACTION_MERGE ACTION_REUSE ACTION_WORK ACTION_CACHE
        exec "$work/bin/canonrun" "${args[@]}"

    # SHA256SUMS names hidden files too, so a run without them would not verify.
    - name: Keep the evidence
      if: always() && steps.run.outcome != 'skipped'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.folders.outputs.work }}/evidence
        include-hidden-files: true
        if-no-files-found: ignore # --collect-only and a usage error leave no run.
        overwrite: true

    - name: Save the binaries
      if: ${{ !cancelled() && steps.restore.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ steps.folders.outputs.binaries }}
          ${{ steps.folders.outputs.build-cache }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
