// Package pipeline takes a schema through the steps that both importers share: read it as logic,
// convert it to types and rules, write those as a spec, and check that the spec loads.
package pipeline

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/convert"
	"github.com/envgen/envgen/spec/importer/internal/logic"
	"github.com/envgen/envgen/spec/importer/internal/specfile"
	"github.com/envgen/envgen/spec/internal/syntax"
)

// Entry is one kind or type that the spec is to have.
type Entry struct {
	Node *logic.Node
	// Kind is the kind's name. It is empty for a type, which takes its definition's.
	Kind string
	// GoName may be left to follow from Kind.
	GoName string
}

// Job says what to import.
type Job struct {
	Files []logic.File
	// Choose returns the contract's name and what it has. It reports any problem to the document.
	Choose func(*logic.Document) (contract string, entries []Entry)
	// Finish, if set, may change the types of the kinds, and returns comments for the top of the spec.
	Finish func(kinds []*shape.Type) []string
}

// Run returns the spec, or else the problems.
func Run(job Job) (yaml []byte, problems []logic.Problem) {
	var name string
	var kinds []Entry
	var result convert.Result
	var notes []logic.Problem
	err := logic.Read(job.Files, func(d *logic.Document) {
		var entries []Entry
		name, entries = job.Choose(d)
		var roots, definitions []*logic.Node
		for _, entry := range entries {
			if entry.Kind == "" {
				definitions = append(definitions, entry.Node)
			} else {
				kinds = append(kinds, entry)
				roots = append(roots, entry.Node)
			}
		}
		result = convert.Roots(d, roots, definitions)
		problems = d.Problems
		notes = d.Notes
	})
	if err != nil {
		return nil, []logic.Problem{{Pointer: "#", Message: err.Error()}}
	}
	if problems != nil {
		return nil, problems
	}
	contract := &shape.Contract{Name: cmp.Or(Slug(name), "report"), Version: "0.1.0", Types: result.Named}
	for i, kind := range kinds {
		result.Roots[i].GoName = kind.GoName
		contract.Kinds = append(contract.Kinds, &shape.Kind{Name: kind.Kind, Type: shape.RefTo(result.Roots[i])})
	}
	var comments []string
	if job.Finish != nil {
		comments = job.Finish(result.Roots)
	}
	file := specfile.New(contract)
	for _, kind := range contract.Kinds {
		if t := kind.Type.Target; file.IsReferredTo(t) && !syntax.IsName(kind.Name) {
			return nil, []logic.Problem{{Pointer: result.Pointers[t], Message: "a field cannot refer to a kind named " + kind.Name + "; choose another name"}}
		}
	}
	file.Comments = comments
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
