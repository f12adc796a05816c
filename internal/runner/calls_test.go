package runner

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCallsTellChecksFromLogs(t *testing.T) {
	const source = `package p
import ("fmt"; "testing"; "example.test/assert")
func note(t *testing.T) { t.Log(fmt.Errorf("x")) }
func want(t *testing.T) { want(t); t.Fatal("x") }
func TestA(t *testing.T) {
	note(t)
	want(t)
	both(t)
	assert.True(t, false)
	t.Log(err.Error())
}
func both(t *testing.T) {
	note(t)
	want(t)
}`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	got := ReadCalls(dir)["a_test.go"]
	if !slices.Equal(got.Checks, []int{4, 7, 9, 14}) || !slices.Equal(got.Logs, []int{3, 6, 10, 13}) {
		t.Errorf("got %+v", got)
	}
}
