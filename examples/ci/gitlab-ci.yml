# Copy to .gitlab-ci.yml, and pin CANONRUN_REF to a tag or a commit.
stages: [install, test, merge]

variables:
  CANONRUN_REPOSITORY: https://github.com/canonrun/canonrun.git
  CANONRUN_REF: main
  # If "true", a merge request runs only what differs from its target branch's last passing run. A branch's own
  # pipeline always runs afresh: release from such a run. The download needs GitLab Premium or Ultimate.
  REUSE: "true"

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: golang:1.26
  before_script:
    # GitLab keeps only files inside the checkout. This folder ignores itself, so the tree stays clean.
    - mkdir -p .gate && echo '*' >.gate/.gitignore

install:
  stage: install
  script:
    - source=$(mktemp -d)
    - git clone --quiet "$CANONRUN_REPOSITORY" "$source"
    - git -C "$source" checkout --quiet "$CANONRUN_REF"
    - CGO_ENABLED=0 go build -C "$source" -o "$PWD/.gate/bin/" ./cmd/canonrun
    - rm -rf "$source"
    # The run comes from the target project, never from a cache, which a merge request can write.
    # The file is written even if empty, so that it replaces one that was committed.
    - rm -rf .gate/base.tar && touch .gate/base.tar
    - |
      if [ "$REUSE" = true ] && [ -n "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        branch=$(printf %s "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" | od -An -v -tx1 | tr -d '\n' | tr ' ' %)
        artifacts=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/$branch
        if ! curl -fsSL -o .gate/base.tar "$artifacts/raw/.gate/evidence.tar?job=merge&job_token=$CI_JOB_TOKEN"; then
          echo "There is no run to reuse, so every test runs." && : >.gate/base.tar
        fi
      fi
  artifacts:
    paths: [.gate/bin, .gate/base.tar]

# Kept binaries serve only with go's build cache, and at the same checkout path. They are large, so this pays only where
# restoring is quicker than linking. A persistent runner that keeps its home folder needs none of it.
.cache-binaries:
  variables:
    CANONRUN_CACHE: $CI_PROJECT_DIR/.gate/cache/canonrun
    GOCACHE: $CI_PROJECT_DIR/.gate/cache/go-build
  cache:
    key: canonrun-$CI_NODE_INDEX-of-$CI_NODE_TOTAL
    paths: [.gate/cache]
    when: always

shard:
  stage: test
  # extends: .cache-binaries
  parallel: 4
  variables:
    GIT_DEPTH: "0" # --base needs the merge base.
  script:
    - earlier= && if [ -s .gate/base.tar ]; then earlier=$(mktemp -d) && tar -xf .gate/base.tar -C "$earlier"; fi
    # A pipeline for merged results holds the target's newest commits. From the diff's base, their trailers would count too.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    # With a base, -cover also lists the changed lines that no test ran.
    - >-
      .gate/bin/canonrun --shard auto --require-clean -cover --out ".gate/shards/$CI_NODE_INDEX"
      ${earlier:+--reuse "$earlier"} ${base:+--base "$base" --base-tests}
  artifacts:
    when: always
    paths: [.gate/shards]

merge:
  stage: merge
  when: always # A failed or missing shard must show in the merged run.
  script:
    - .gate/bin/canonrun merge --out .gate/evidence .gate/shards/*
    - tar -cf .gate/evidence.tar -C .gate/evidence .
  artifacts:
    when: always
    paths: [.gate/evidence, .gate/evidence.tar]
    reports:
      junit: .gate/evidence/junit.xml
