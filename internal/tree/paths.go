package tree

import (
	"path"
	"slices"
	"strings"
)

// Under reports whether name is dir or lies below it. Both are slash paths
// relative to the root, which is ".".
func Under(name, dir string) bool {
	if dir == "." || name == dir {
		return true
	}
	return strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// IsFixture reports whether the file lies in a testdata folder.
func IsFixture(name string) bool { return strings.Contains("/"+name, "/testdata/") }

// IsVendored reports whether the file lies in a package below a vendor folder.
// To go, a package that is itself named vendor is the project's own.
func IsVendored(name string) bool { return strings.Contains("/"+path.Dir(name), "/vendor/") }

// IsOwnGo reports whether the file is Go code of the project itself.
func IsOwnGo(name string) bool {
	return strings.HasSuffix(name, ".go") && !IsFixture(name) && !IsVendored(name)
}

// IsHiddenName reports whether go passes over a file or folder of this name.
func IsHiddenName(name string) bool {
	return name != "." && (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_"))
}

// IsHiddenPath reports whether one of the names in a path is hidden.
func IsHiddenPath(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), IsHiddenName)
}

// IsSourceName reports whether go may read a file of this name in a package's folder, to list the package.
func IsSourceName(base string) bool { return goOpens(base) }

// isGoInput reports whether go could read the file, going by its path alone.
func isGoInput(name string) bool {
	base := path.Base(name)
	isModuleFile := base == "go.mod" || base == "go.sum" || base == "go.work"
	isSource := strings.HasSuffix(base, ".go") && !IsHiddenName(base)
	return (isModuleFile || isSource) && !IsFixture(name)
}

// isOtherSource reports whether go would compile or link the file if it lay in a package.
func isOtherSource(name string) bool {
	return !IsHiddenName(path.Base(name)) && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx",
		".f", ".F", ".for", ".f90", ".s", ".S", ".sx", ".swig", ".swigcxx", ".syso"}, path.Ext(name))
}

// goOpens reports whether go may open the file while it looks for packages or builds them, going by its path alone.
func goOpens(name string) bool {
	base := path.Base(name)
	isExtra := base == "go.work.sum" || base == "default.pgo" || strings.HasSuffix("/"+name, "/vendor/modules.txt")
	return isGoInput(name) || (isOtherSource(name) || isExtra) && !IsFixture(name)
}

// isDocument reports whether the file is prose or a licence.
func isDocument(name string) bool {
	if IsFixture(name) {
		return false
	}
	base := strings.ToLower(path.Base(name))
	ext := path.Ext(base)
	if slices.Contains([]string{".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc"}, ext) {
		return true
	}
	stem, _, _ := strings.Cut(strings.NewReplacer("-", ".", "_", ".").Replace(base), ".")
	return ext != ".go" && !isOtherSource(name) && slices.Contains([]string{"license", "licence", "unlicense", "copying", "copyright",
		"notice", "patents", "authors", "contributors", "maintainers", "readme", "changelog", "contributing"}, stem)
}
