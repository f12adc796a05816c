//go:build recipes

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// TestRecipes runs the steps of the GitHub action and of the GitLab example, against a mock of the forge on loopback.
// A script finds each step as a file in $STEPS.
func TestRecipes(t *testing.T) {
	steps := t.TempDir()
	for name, text := range recipeSteps(t) {
		if err := writeFile(filepath.Join(steps, name), text); err != nil {
			t.Fatal(err)
		}
	}
	forge := httptest.NewServer(mockGitHub())
	t.Cleanup(forge.Close)
	runScripts(t, "recipes", "STEPS="+steps, "FORGE="+forge.URL, "NO_PROXY=127.0.0.1")
}

func recipeSteps(t *testing.T) map[string]string {
	t.Helper()
	var action struct {
		Runs struct {
			Steps []struct {
				ID, Run string
				With    struct{ Script string }
			}
		}
	}
	readYAML(t, "action.yml", &action)
	steps := map[string]string{}
	for _, step := range action.Runs.Steps {
		steps["github-"+step.ID] = step.Run + step.With.Script
	}

	type job struct{ Script []string }
	var pipeline struct{ Install, Shard, Merge job }
	readYAML(t, "examples/ci/gitlab-ci.yml", &pipeline)
	steps["gitlab-fetch"] = pipeline.Install.Script[len(pipeline.Install.Script)-1]
	steps["gitlab-shard"] = strings.Join(pipeline.Shard.Script, "\n")
	steps["gitlab-merge"] = strings.Join(pipeline.Merge.Script, "\n")
	return steps
}

func readYAML[T any](t *testing.T, name string, into *T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", name))
	if err == nil {
		err = yaml.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

type workflowRun struct {
	ID      int    `json:"id"`
	HeadSHA string `json:"head_sha"`
	branch  string
	event   string
	// artifacts is the JSON of those that are named evidence.
	artifacts string
}

// mockGitHub answers the four requests of the action's lookup. Of the runs that go by the name main, only number 5 is fit.
func mockGitHub() http.Handler {
	const kept = `[{"expired": false}]`
	newestFirst := []workflowRun{
		{9, "fork", "main", "pull_request", kept},
		{8, "tag", "main", "push", kept},
		{7, "commit", "main", "push", `[]`},
		{6, "commit", "main", "push", `[{"expired": true}]`},
		{5, "commit", "main", "push", kept},
		{4, "commit", "dormant", "push", `[{"expired": true}]`},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/o/r/actions/runs/100", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"workflow_id": 1}`)
	})
	mux.HandleFunc("GET /repos/o/r/actions/workflows/1/runs", func(w http.ResponseWriter, r *http.Request) {
		found := []workflowRun{}
		for _, run := range newestFirst {
			if run.branch == r.FormValue("branch") && strings.Contains(run.event, r.FormValue("event")) {
				found = append(found, run)
			}
		}
		_ = json.NewEncoder(w).Encode(map[string][]workflowRun{"workflow_runs": found})
	})
	for _, run := range newestFirst {
		mux.HandleFunc(fmt.Sprintf("GET /repos/o/r/actions/runs/%d/artifacts", run.ID), func(w http.ResponseWriter, r *http.Request) {
			artifacts := `[{"expired": false}]` // A shard's, which the first page of all artifacts would hold.
			if r.FormValue("name") == "evidence" {
				artifacts = run.artifacts
			}
			fmt.Fprintf(w, `{"artifacts": %s}`, artifacts)
		})
	}
	mux.HandleFunc("GET /repos/o/r/compare/{basehead...}", func(w http.ResponseWriter, r *http.Request) {
		behind := 1
		if strings.HasPrefix(r.PathValue("basehead"), "commit...refs/heads/") {
			behind = 0
		}
		fmt.Fprintf(w, `{"behind_by": %d}`, behind)
	})
	return mux
}
