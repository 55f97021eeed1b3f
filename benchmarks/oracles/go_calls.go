// Print the calls in the Go module in the current folder, as go/types resolves them.
//
//	GO111MODULE=off go run go_calls.go [GOPATH]
//
// Dependencies are read from source in GOPATH, the layout of Debian's golang-*-dev packages.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

type object = map[string]any

var (
	fset     = token.NewFileSet()
	info     = &types.Info{Uses: map[*ast.Ident]types.Object{}}
	packages = map[string]*types.Package{"unsafe": types.Unsafe}
	module   string
	corpus   []*ast.File // Only these have relative file names.
)

type importer struct{}

func (importer) Import(name string) (*types.Package, error) {
	if known, ok := packages[name]; ok {
		return known, nil
	}
	inside := name == module || strings.HasPrefix(name, module+"/")
	found, err := build.Import(name, filepath.Join(build.Default.GOROOT, "src", "net"), 0) // Sees std's vendor folder.
	if inside {
		found, err = build.ImportDir("."+strings.TrimPrefix(name, module), 0)
	}
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, base := range found.GoFiles {
		if file, _ := parser.ParseFile(fset, filepath.Join(found.Dir, base), nil, 0); file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: importer{}, IgnoreFuncBodies: !inside, Error: func(err error) {
		if inside {
			fmt.Fprintln(os.Stderr, err)
		}
	}}
	packages[name], _ = config.Check(name, fset, files, info)
	if inside {
		corpus = append(corpus, files...)
	}
	return packages[name], nil
}

func place(pos token.Pos) object {
	position := fset.PositionFor(pos, false)
	return object{"path": position.Filename, "line": position.Line}
}

// calleeName returns the name in f(), x.f() or f[T](), and nil for table[key]() and the like.
func calleeName(callee ast.Expr) *ast.Ident {
	var generic ast.Expr
	switch node := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return node.Sel
	case *ast.IndexExpr:
		generic = node.X
	case *ast.IndexListExpr:
		generic = node.X
	default:
		return nil
	}
	name := calleeName(generic)
	if _, variable := info.Uses[name].(*types.Var); variable {
		return nil
	}
	return name
}

func describe(name *ast.Ident) object {
	row, used := place(name.Pos()), info.Uses[name]
	row["name"] = name.Name
	_, row["conversion"] = used.(*types.TypeName)
	_, variable := used.(*types.Var)
	switch {
	case used == nil:
		row["target"] = "unknown"
	case !used.Pos().IsValid() || filepath.IsAbs(fset.File(used.Pos()).Name()):
		row["target"] = "external"
	case variable:
		row["target"], row["declared"] = "local", []object{place(used.Pos())}
	default:
		row["target"] = []object{place(used.Pos())}
	}
	return row
}

func main() {
	manifest, err := os.ReadFile("go.mod")
	if err != nil {
		panic(err)
	}
	module = string(regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`).FindSubmatch(manifest)[1])
	build.Default.GOOS, build.Default.GOARCH, build.Default.CgoEnabled = "linux", "amd64", false
	build.Default.GOPATH = strings.Join(os.Args[1:], string(os.PathListSeparator))
	filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			return nil
		}
		if regexp.MustCompile(`^([_.].+|testdata|vendor)$`).MatchString(entry.Name()) {
			return fs.SkipDir
		}
		importer{}.Import(path.Join(module, folder))
		return nil
	})

	files, rows := []string{}, []object{}
	for _, file := range corpus {
		files = append(files, fset.File(file.Pos()).Name())
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && calleeName(call.Fun) != nil {
				rows = append(rows, describe(calleeName(call.Fun)))
			}
		}
	}
	output := json.NewEncoder(os.Stdout)
	for _, row := range append([]object{{"oracle": "go/types " + runtime.Version(), "files": files}}, rows...) {
		output.Encode(row)
	}
}
