package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
)

// kindSettings is a kind with the parts that are compiled once its type is complete.
type kindSettings struct {
	*shape.Kind
	selfReport *parsedTest
	gates      []*parsedGate
}

var kindKeys = format.Keys[format.Kind]()

func (b *builder) buildKind(d *declaration) {
	m := b.mapping(d.entry.Value, "a kind", kindKeys...)
	kind := d.kind
	start := b.base
	kind.selfReport = b.selfReport
	kind.Retries = b.retries
	switch parent := b.ancestor(m.get("extends"), true); {
	case parent == nil:
		start.flawed = start.flawed || m.get("extends") != nil
	case parent.kind == nil:
		start = *parent.body
		start.fields = override(b.base.fields, start.fields, fieldKey)
		start.flawed = start.flawed || b.base.flawed
		kind.Doc = parent.t.Doc
	default:
		start = *parent.body
		kind.Doc = parent.kind.Doc
		kind.Writes = parent.kind.Writes
		kind.Retries = parent.kind.Retries
		kind.selfReport = parent.kind.selfReport
		kind.gates = parent.kind.gates
	}
	kind.Doc = cmp.Or(b.prose(m.get("doc")), kind.Doc)
	d.t.Doc = kind.Doc
	b.buildObject(d, m, start)

	kind.selfReport = b.readSelfReport(m.get("self_report"), kind.selfReport)
	kind.Retries = b.readRetries(m.get("retries"), kind.Retries)
	if writes := m.get("writes"); writes != nil {
		kind.Writes = b.givenGlobs(writes)
	}
	if b.mayInherit(d, len(kind.gates)) {
		kind.gates = override(kind.gates, b.gates.readGates(m.get("gates")), (*parsedGate).identity)
	}
}

var (
	windowsPathSyntax = regexp.MustCompile(`\\[\pL\pN.]|\\\*\*|\\$`)
	absoluteSyntax    = regexp.MustCompile(`^(/|~/|[A-Za-z]:[/\\])`)
)

// givenGlobs tells a list that is empty from one that is absent, which gives nil.
func (r *reader) givenGlobs(n *node) []string {
	if n == nil {
		return nil
	}
	return append([]string{}, r.globs(n)...)
}

func (r *reader) globs(n *node) []string {
	var globs []string
	for _, item := range r.items(n) {
		glob, ok := r.text(item)
		if !ok {
			continue
		}
		refuse := func(why, hint string) { r.report(at(item), "bad_glob", "the glob %s %s", quote(glob), why).Hint = hint }
		switch {
		case glob == "" || glob == "!":
			refuse("is empty", `write "**" for everything`)
		case item.IsBare() && strings.Contains(glob, " - ") && !strings.Contains(item.Document.Line(item.Line), glob):
			refuse("runs over two lines", "start the dashes of one list in one column")
		case strings.HasPrefix(glob, "~/") || slices.Contains(strings.Split(strings.TrimPrefix(glob, "!"), "/"), ".."):
			refuse("is not inside the worktree", "write it from the worktree's root, as in src/**")
		case windowsPathSyntax.MatchString(glob):
			refuse("has a backslash between folders", "write / on every system")
		case !doublestar.ValidatePattern(glob) && strings.Contains(glob, "*"):
			refuse("has a bracket or a brace without its partner", "close it, or put a backslash before it")
		case !doublestar.ValidatePattern(glob):
			r.warnings = append(r.warnings, Diagnostic{
				Position: at(item).position(), Code: "literal_path",
				Message: quote(glob) +
					" has a bracket or a brace without its partner, so it matches only a path of that very name",
			})
		}
		globs = append(globs, glob)
	}
	return globs
}
