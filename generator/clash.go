package generator

import (
	"context"
	"fmt"
	"path"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/internal/gocode/gopkg"
	"github.com/envgen/envgen/spec"
)

// checkNames returns spec.Diagnostics if hand-written Go in the package's folder declares a name
// that the generated files need.
func (o *Output) checkNames(ctx context.Context) error {
	folder, files := o.goFiles()
	if len(files) == 0 {
		return nil
	}
	clashes, err := gopkg.Clashes(ctx, o.path(folder), files)
	if err != nil || len(clashes) == 0 {
		return err
	}
	origins := map[string]spec.Position{}
	for _, name := range goname.List(o.spec.Contract) {
		origins[name.String()] = o.spec.Position(name.Node)
	}
	var diagnostics spec.Diagnostics
	for _, clash := range clashes {
		name := goname.Name{Owner: clash.Owner, Name: clash.Name}.String()
		d := spec.Diagnostic{
			Position: spec.Position{File: clash.Position.Filename, Line: clash.Position.Line, Column: clash.Position.Column},
			Code:     "hand_written_clash",
			Message:  fmt.Sprintf("%s is declared here, and the generated code needs that name", name),
			Hint:     "rename it, or generate into another folder",
		}
		if origin := origins[name]; origin.Line > 0 {
			d.Related = new(o.spec.Diagnose(origin, d.Code, "the generated name comes from here", ""))
			d.Hint = "delete or rename the hand-written one, set a go_name in the spec, or generate into another folder"
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}

// goFiles returns the folder of the Go package, and its files by name.
func (o *Output) goFiles() (folder string, files map[string][]byte) {
	files = map[string][]byte{}
	for name, content := range o.Files {
		if path.Ext(name) == ".go" {
			folder = path.Dir(name)
			files[path.Base(name)] = content
		}
	}
	return folder, files
}
