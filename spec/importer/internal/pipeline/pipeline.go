// Package pipeline takes a schema through the steps that both importers share: read it as logic,
// convert it to types and rules, write those as a spec, and check that the spec loads.
package pipeline

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/convert"
	"github.com/envgen/envgen/spec/importer/internal/logic"
	"github.com/envgen/envgen/spec/importer/internal/specfile"
	"github.com/envgen/envgen/spec/internal/syntax"
)

// Kind is one kind that the spec is to have.
type Kind struct {
	Name string
	// GoName may be left to follow from Name.
	GoName string
	// Definition is the kind's entry in $defs, or "" for the whole schema.
	Definition string
}

// Run returns the spec, or else the problems.
func Run(schema *jsontree.Value, contractName string, kinds ...Kind) (yaml []byte, problems []logic.Problem) {
	var result convert.Result
	var notes []logic.Problem
	err := logic.Read(schema, func(d *logic.Document) {
		roots := make([]*logic.Node, len(kinds))
		for i, kind := range kinds {
			if roots[i] = d.Root; kind.Definition != "" {
				roots[i] = d.Root.At("$defs").At(kind.Definition)
			}
			if roots[i].IsData() {
				d.Report("#", "nothing here says what a document must be; a schema has a keyword such as type, properties or $ref at its top")
			}
		}
		result = convert.Roots(d, roots...)
		problems, notes = d.Problems, d.Notes
	})
	if err != nil {
		return nil, []logic.Problem{{Pointer: "#", Message: err.Error()}}
	}
	if problems != nil {
		return nil, problems
	}
	contract := &shape.Contract{Name: cmp.Or(Slug(contractName), "report"), Version: "0.1.0"}
	for i, kind := range kinds {
		result.Roots[i].GoName = kind.GoName
		contract.Kinds = append(contract.Kinds, &shape.Kind{Name: kind.Name, Type: shape.RefTo(result.Roots[i])})
	}
	file := specfile.New(contract)
	for _, kind := range contract.Kinds {
		if t := kind.Type.Target; file.IsReferredTo(t) && !syntax.IsName(kind.Name) {
			return nil, []logic.Problem{{Pointer: result.Pointers[t], Message: "a field cannot refer to a kind named " + kind.Name + "; choose another name"}}
		}
	}
	for _, note := range notes {
		file.Comments = append(file.Comments, note.Pointer+": "+note.Message+".")
	}
	return load(file, result.Pointers)
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
	// Files are named after kinds, and Windows has no files of these names.
	deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// Slug turns a title or a Go name into a kind's name, in snake case. It is empty if that gives no short name.
func Slug(title string) string {
	const maxLength = 60
	slug := notInSlug.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(title, "${1}${3}_${2}${4}")), "_")
	if slug = strings.TrimRight(strings.TrimLeft(slug, "_0123456789"), "_"); len(slug) > maxLength {
		return ""
	}
	if slug != "" && (!syntax.IsName(slug) || deviceName.MatchString(slug)) {
		return slug + "_report"
	}
	return slug
}
