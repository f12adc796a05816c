package discover

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// layerCalls lists the calls that show a test to use a layer: those of a package's functions whose names have one of the prefixes.
var layerCalls = []struct {
	layer, importPath string
	prefixes          []string
}{
	{"http", "net/http/httptest", []string{"New"}},
	{"http", "net/http", []string{"Get", "Head", "Post", "NewRequest", "ListenAndServe", "Serve"}},
	{"process", "os/exec", []string{"Command"}},
	{"process", "os", []string{"StartProcess"}},
	{"filesystem", "os", []string{"Open", "Create", "Read", "WriteFile", "Mkdir", "Remove",
		"Rename", "Stat", "Lstat", "Symlink", "Link", "Chmod", "CopyFS", "DirFS"}},
	{"filesystem", "io/ioutil", []string{"ReadFile", "ReadDir", "WriteFile", "Temp"}},
	{"filesystem", "path/filepath", []string{"Walk", "Glob"}},
	{"git", "github.com/go-git/go-git", []string{"Plain", "Clone", "Init", "Open"}},
	{"database", "database/sql", []string{"Open"}},
	{"database", "github.com/jackc/pgx", []string{"Connect", "New"}},
	{"database", "github.com/jmoiron/sqlx", []string{"Open", "Connect", "Must"}},
	{"database", "gorm.io/gorm", []string{"Open"}},
	{"database", "go.etcd.io/bbolt", []string{"Open"}},
	{"database", "go.mongodb.org/mongo-driver", []string{"Connect"}},
	{"database", "github.com/redis/go-redis", []string{"NewClient"}},
}

// layersIn returns the first call into each layer.
func (f File) layersIn(b body) (found []inventory.Layer) {
	for n := range ast.Preorder(b.BlockStmt) {
		x, name, call := syntax.MethodCall(n)
		if call == nil {
			continue
		}
		for _, layer := range f.layersOf(x, name, call, b.t) {
			if !slices.ContainsFunc(found, func(l inventory.Layer) bool { return l.Layer == layer }) {
				found = append(found, inventory.Layer{Layer: layer, Call: syntax.NameOf(x) + "." + name, File: f.Path, Line: f.Line(call.Pos())})
			}
		}
	}
	slices.SortFunc(found, func(a, b inventory.Layer) int { return strings.Compare(a.Layer, b.Layer) })
	return found
}

func (f File) layersOf(x ast.Expr, name string, call *ast.CallExpr, t string) []string {
	if name == "TempDir" && t != "" && syntax.NameOf(x) == t {
		return []string{"filesystem"}
	}
	importPath := f.ImportPath(x)
	if importPath == "" {
		return nil
	}
	for _, c := range layerCalls {
		if !isPackageOf(importPath, c.importPath) || !syntax.HasAnyPrefix(name, c.prefixes...) {
			continue
		}
		if c.layer == "process" && f.startsGit(call) {
			return []string{"git", c.layer}
		}
		return []string{c.layer}
	}
	return nil
}

// isPackageOf reports whether an import path is the listed one. Outside the standard library, its versions and subpackages count too.
func isPackageOf(importPath, listed string) bool {
	isStandard := !strings.Contains(listed, ".")
	return importPath == listed || !isStandard && strings.HasPrefix(importPath, listed+"/")
}

// startsGit looks at a call that starts a process. The program is its first argument, or follows a context.
func (f File) startsGit(call *ast.CallExpr) bool {
	for _, arg := range call.Args[:min(2, len(call.Args))] {
		if program, _ := f.Constant(arg); program == "git" {
			return true
		}
	}
	return false
}
