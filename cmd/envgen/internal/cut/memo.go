package cut

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/envgen/envgen/internal/gocode/gopkg"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/templates"
)

// memo is what the template of MIGRATION.md shows.
type memo struct {
	Contract, From, To string
	Mappings           []mapping
	Breaks             []Break
	// Gone lists the generated names that go away, and Searched says whether Uses is known.
	Gone     []string
	Uses     map[string][]gopkg.Use
	Searched bool
	Fixtures []pair
}

// mapping is a row of the table from old to new.
type mapping struct{ Subject, Old, New, Note string }

// addMemo refuses a major release while a break has no answer, and otherwise adds its memo and fixtures.
func (p *Plan) addMemo(ctx context.Context, files frozen.Files, a audit, packageDir string) error {
	m := memo{Contract: p.Contract, From: a.era.Contract.Version, To: p.Version, Mappings: mappings(a.era), Breaks: a.breaks()}
	unanswered := slices.DeleteFunc(slices.Clone(m.Breaks), func(b Break) bool { return b.Answer != "" })
	var err error
	if len(unanswered) == 0 {
		if unanswered, m.Fixtures, err = a.try(m.Breaks); err != nil {
			return err
		}
	}
	if len(unanswered) > 0 {
		refusal := refuse("Version %s would strand envelopes stored under %s. Answer each break under \"migrations\" in the spec, with move, fill, replace, drop or no_migration.", p.Version, m.From)
		refusal.Unanswered, refusal.Outline = unanswered, outline(p.Version, unanswered)
		return refusal
	}
	for _, fixture := range m.Fixtures {
		files[fixture.OldName], files[fixture.NewName] = []byte(fixture.Old.Indent()+"\n"), []byte(fixture.New.Indent()+"\n")
	}
	m.Gone = a.report.GoneNames
	if m.Gone != nil {
		m.Uses, err = findUses(ctx, a.next, packageDir, m.Gone)
		switch m.Searched = err == nil; {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && packageDir != "":
			return err
		case err != nil:
			p.Warnings = append(p.Warnings, "The memo does not list the uses of Go names that go away: "+err.Error())
		}
	}
	layout, err := template.New(release.MemoFile).Funcs(template.FuncMap{"text": markdownText, "code": markdownCode}).Parse(templates.MigrationMemo)
	var text strings.Builder
	if err == nil {
		err = layout.Execute(&text, m)
	}
	p.Memo = text.String()
	files[release.MemoFile] = []byte(p.Memo)
	return err
}

func findUses(ctx context.Context, s *spec.Spec, dir string, names []string) (map[string][]gopkg.Use, error) {
	if dir == "" {
		dir = filepath.Dir(s.Path)
		if i := slices.IndexFunc(s.Targets, func(t spec.Target) bool { return t.Name == "go" }); i >= 0 {
			dir = filepath.Join(dir, filepath.FromSlash(s.Targets[i].Out))
		}
	}
	// A search for the wrong package would find nothing, and look like good news.
	if !hasGoFiles(dir) {
		return nil, fmt.Errorf("%s has no generated Go package; name its folder with --package", dir)
	}
	return gopkg.Uses(ctx, dir, names)
}

func hasGoFiles(dir string) bool {
	generated, _ := fs.Glob(os.DirFS(dir), "*.gen.go")
	return generated != nil
}

func mappings(era *shape.Era) (rows []mapping) {
	for _, step := range era.Steps {
		row := mapping{Subject: cmp.Or(step.Kind, step.Type), Old: step.Path.String()}
		switch step.Op {
		case shape.Move:
			row.New, row.Note = step.To.String(), "moved"
			if last := len(step.Path) - 1; len(step.To) == last+1 && slices.Equal(step.Path[:last], step.To[:last]) {
				row.Note = "renamed"
			}
		case shape.Fill:
			row.Old, row.New, row.Note = "", row.Old, "filled with "+step.Values[0].String()
		case shape.Replace:
			at := ""
			if step.Path != nil {
				at = row.Old + ": "
			}
			row.Old, row.New, row.Note = at+step.Values[0].String(), step.Values[1].String(), "replaced"
		case shape.Drop:
			row.Note = "dropped"
		case shape.Rename:
			row.Old, row.New, row.Note = step.Kind, step.Text, "kind renamed"
		case shape.NoMigration:
			row.Note = describe(step)
		}
		rows = append(rows, row)
	}
	return rows
}

// An underscore inside a word is no markup, nor are the brackets of a path.
var markup = regexp.MustCompile("[\\\\`*<>|&~$]|\\]\\(|\\b_|_\\b")

// markdownText writes a spec's text so that it reads as typed in a table or a list.
func markdownText(text string) string {
	return markup.ReplaceAllStringFunc(terminal.Line(text), func(found string) string { return `\` + found })
}

func markdownCode(text string) string {
	if text == "" || strings.ContainsAny(text, "|`") {
		return markdownText(text)
	}
	return "`" + terminal.Line(text) + "`"
}
