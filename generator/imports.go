package generator

import (
	"github.com/envgen/envgen/generator/internal/golang"
	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/spec"
)

// goImports returns the imported contracts that have a Go package which the one at ownPath can import.
// The types of any other are declared anew, as are all those of a bundle.
func goImports(s *spec.Spec, ownPath string) (imports []golang.Import) {
	for _, im := range s.Imports {
		path := im.GoPackage
		if path == "" && im.GoDir != "" && godir.Read(im.GoDir, "").Name != "main" {
			path = godir.ImportPath(im.GoDir)
		}
		if path != "" && path != ownPath && !im.Bundled && len(im.Types) > 0 {
			imports = append(imports, golang.Import{Path: path, Types: im.Types, Prefix: im.GoPrefix})
		}
	}
	return imports
}
