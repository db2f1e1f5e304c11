package golang

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
	"golang.org/x/sync/errgroup"
)

// typesPerPart sizes the parts of a long file.
const typesPerPart = 64

// output makes files in parts, which are declared and rendered side by side.
type output struct {
	newFile func() *jen.File
	group   errgroup.Group
	parts   map[string][]*[]byte
}

// add appends a part to a file.
func (o *output) add(name string, declare func(*jen.File)) {
	o.addFallible(name, func(f *jen.File) error {
		declare(f)
		return nil
	})
}

func (o *output) addFallible(name string, declare func(*jen.File) error) {
	source := new([]byte)
	o.parts[name] = append(o.parts[name], source)
	o.group.Go(func() error {
		part := o.newFile()
		if err := declare(part); err != nil {
			return err
		}
		var rendered bytes.Buffer
		part.NoFormat = true
		err := part.Render(&rendered)
		*source = tidy(rendered.Bytes())
		return err
	})
}

func (o *output) files() (map[string][]byte, error) {
	if err := o.group.Wait(); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, parts := range o.parts {
		files[name] = joinParts(parts)
	}
	return files, nil
}

// joinParts puts the declarations of all parts under the first one's header and the imports of all.
func joinParts(parts []*[]byte) []byte {
	var imports []string
	pieces := [][]byte{nil, nil}
	for i, part := range parts {
		header, paths, declarations := splitPart(*part)
		if i == 0 {
			pieces[0] = header
		}
		imports, pieces = append(imports, paths...), append(pieces, declarations)
	}
	pieces[1] = []byte(importDeclaration(imports))
	return slices.Concat(pieces...)
}

// splitPart takes apart a formatted file, none of whose imports is renamed.
func splitPart(source []byte) (header []byte, imports []string, declarations []byte) {
	end := bytes.Index(source, []byte("\npackage ")) + 1
	end += bytes.IndexByte(source[end:], '\n') + 1
	header, declarations = source[:end], source[end:]
	var paths []byte
	if rest, ok := bytes.CutPrefix(declarations, []byte("\nimport (")); ok {
		paths, declarations, _ = bytes.Cut(rest, []byte(")\n"))
	} else if rest, ok := bytes.CutPrefix(declarations, []byte("\nimport ")); ok {
		paths, declarations, _ = bytes.Cut(rest, []byte("\n"))
	}
	return header, strings.Fields(string(paths)), declarations
}

// importDeclaration puts the standard library first, as goimports does and jennifer does not.
func importDeclaration(paths []string) string {
	switch paths = slices.Compact(slices.Sorted(slices.Values(paths))); len(paths) {
	case 0:
		return ""
	case 1:
		return "\nimport " + paths[0] + "\n"
	}
	var standard, ours string
	for _, path := range paths {
		if strings.Contains(path, envelopePath) {
			ours += "\t" + path + "\n"
		} else {
			standard += "\t" + path + "\n"
		}
	}
	return "\nimport (\n" + strings.Trim(standard+"\n"+ours, "\n") + "\n)\n"
}
