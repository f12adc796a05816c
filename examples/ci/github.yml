# Copy to .github/workflows/test.yml, and pin canonrun/canonrun to a tag or a commit.
name: test

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read
  actions: read # For reuse.

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --base needs the merge base.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: canonrun/canonrun@main
        with:
          # A pull request is checked out as a merge into its base, HEAD^1. The event's base.sha can be older.
          # With a base, -cover also marks the changed lines that no test ran.
          args: >-
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} --require-clean -cover
            ${{ github.event_name == 'pull_request' && '--base HEAD^1 --base-tests' || '' }}
            ${{ github.event_name == 'merge_group' && format('--base {0} --base-tests', github.event.merge_group.base_sha) || '' }}
          artifact-name: shard-${{ matrix.shard }}
          # A pull request runs only what differs from this artifact of its base branch. Without the line, every test
          # runs. A push always runs afresh: release from such a run.
          reuse: evidence
          # "true" saves the test binaries with go's build cache; they serve only at the same checkout path. They are
          # large, so it pays only where restoring is quicker than linking. A persistent runner keeps both without it.
          cache-binaries: "false"

  # Make this job the required check. It always runs, because GitHub counts a skipped check as passed.
  merge:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: canonrun/canonrun@main
        with:
          merge: shard-*
          artifact-name: evidence
