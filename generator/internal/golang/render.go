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
		err := part.Render(&rendered) // This runs go/format, and its error shows the source.
		*source = rendered.Bytes()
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
		imports = append(imports, paths...)
		pieces = append(pieces, declarations)
	}
	pieces[1] = []byte(importDeclaration(imports))
	return slices.Concat(pieces...)
}

// splitPart takes apart a formatted file. Each import is its line, without the indentation.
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
	for line := range strings.Lines(string(paths)) {
		if line = strings.TrimSpace(line); line != "" {
			imports = append(imports, line)
		}
	}
	return header, imports, declarations
}

// importDeclaration puts the standard library first, as goimports does and jennifer does not.
func importDeclaration(imports []string) string {
	pathOf := func(line string) string { return strings.Trim(line[strings.IndexByte(line, '"'):], `"`) }
	slices.SortFunc(imports, func(a, b string) int { return strings.Compare(pathOf(a), pathOf(b)) })
	imports = slices.Compact(imports)
	switch len(imports) {
	case 0:
		return ""
	case 1:
		return "\nimport " + imports[0] + "\n"
	}
	var standard, others string
	for _, line := range imports {
		if usualPackages[pathOf(line)] != "" && !strings.Contains(line, envelopePath) {
			standard += "\t" + line + "\n"
		} else {
			others += "\t" + line + "\n"
		}
	}
	return "\nimport (\n" + strings.Trim(standard+"\n"+others, "\n") + "\n)\n"
}
