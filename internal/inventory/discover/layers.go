package discover

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// layerCalls lists, for import paths that start so, how the functions of a layer start.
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
		// Only other people's modules have versions and subpackages in their paths.
		below := strings.Contains(c.importPath, ".") && strings.HasPrefix(importPath, c.importPath+"/")
		if importPath != c.importPath && !below || !syntax.HasAnyPrefix(name, c.prefixes...) {
			continue
		}
		if c.layer == "process" && slices.ContainsFunc(call.Args[:min(2, len(call.Args))], func(arg ast.Expr) bool {
			program, _ := f.Constant(arg)
			return program == "git"
		}) {
			return []string{"git", c.layer}
		}
		return []string{c.layer}
	}
	return nil
}
