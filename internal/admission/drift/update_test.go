package drift

import (
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// declaredIn returns a suite in which each file declares TestA.
func declaredIn(files ...string) State {
	p := &inventory.Package{Dir: "."}
	for _, name := range files {
		test := &inventory.Test{ID: "m.TestA", Package: "m", Name: "TestA", File: name, Role: manifest.DefaultRole}
		p.Files = append(p.Files, &inventory.File{Path: name, Role: test.Role, Tests: []*inventory.Test{test}})
	}
	return NewState(new(manifest.Manifest), nil, &inventory.Suite{Packages: []*inventory.Package{p}}, nil, nil)
}

func TestEachPlatformsDeclarationNeedsItsOwnReason(t *testing.T) {
	first, err := declaredIn("a_darwin_test.go", "a_linux_test.go").
		Update(declaredIn("a_darwin_test.go", "a_linux_test.go", "a_windows_test.go").Lock, Request{Reason: "no Windows port"})
	if err != nil || first.Lock == nil {
		t.Fatalf("%+v, %v", first, err)
	}
	second, err := declaredIn("a_linux_test.go").Update(first.Lock, Request{})
	if err != nil || second.Lock != nil || len(second.Unexplained) != 1 || second.Unexplained[0].Old.File != "a_darwin_test.go" {
		t.Errorf("%+v, %v; want a refusal for a_darwin_test.go", second, err)
	}
}
