# Copy to .gitlab-ci.yml, and pin CANONRUN_REF to a tag or a commit.
stages: [install, test, merge]

variables:
  CANONRUN_REPOSITORY: https://github.com/canonrun/canonrun.git
  CANONRUN_REF: main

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
  artifacts:
    paths: [.gate/bin]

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
    - >-
      .gate/bin/canonrun --shard auto --require-clean --out ".gate/shards/$CI_NODE_INDEX"
      ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"}
  artifacts:
    when: always
    paths: [.gate/shards]

merge:
  stage: merge
  when: always # A failed or missing shard must show in the merged run.
  script:
    - .gate/bin/canonrun merge --out .gate/evidence .gate/shards/*
  artifacts:
    when: always
    paths: [.gate/evidence]
    reports:
      junit: .gate/evidence/junit.xml
