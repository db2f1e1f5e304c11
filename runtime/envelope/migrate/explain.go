package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// explain adds the author's reason to each problem that the spec says has no migration.
func (h *hop) explain(from *stage, doc *jsontree.Value) {
	steps := slices.Clone(from.own)
	from.kind.Type.Walk(func(t *shape.Type) { steps = append(steps, from.byType[t.GoName]...) })
	for _, step := range steps {
		if step.Op != shape.NoMigration || step.Path == nil {
			continue
		}
		var patterns []string
		for _, path := range destinations(step, steps) {
			patterns = append(patterns, pathPattern(path, step.Type != ""))
		}
		within := regexp.MustCompile(strings.Join(patterns, "|"))
		h.giveReason(step.Text, func(p envelope.Problem) bool { return within.MatchString(p.Path) || breaksRule(p, step.Path) })
	}
	h.explainValues(doc, new(jsontree.Trail))
}

// explainValues finds the values whose whole type has no migration, wherever they have moved to.
func (h *hop) explainValues(v *jsontree.Value, trail *jsontree.Trail) {
	if reason, ok := h.reasons[v]; ok {
		path := trail.String()
		h.giveReason(reason, func(p envelope.Problem) bool {
			rest, below := strings.CutPrefix(p.Path, path)
			return below && (path == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
		})
		return
	}
	eachChild(v, trail, h.explainValues)
}

func (h *hop) giveReason(reason string, applies func(envelope.Problem) bool) {
	for i, p := range h.problems {
		if p.Code != CodeNoMigration && applies(p) {
			h.problems[i].Code, h.problems[i].Message = CodeNoMigration, p.Message+" (no migration: "+reason+")"
		}
	}
}

// destinations returns a step's path, and the places that its value or a part of that moves to.
func destinations(step *shape.Migration, steps []*shape.Migration) []shape.Path {
	paths := []shape.Path{step.Path}
	for _, move := range steps {
		shared := min(len(step.Path), len(move.Path))
		if move.Op == shape.Move && move.Type == step.Type && slices.Equal(step.Path[:shared], move.Path[:shared]) {
			paths = append(paths, slices.Concat(move.To, step.Path[shared:]))
		}
	}
	return paths
}

// pathPattern matches the paths of problems at or below a path.
func pathPattern(path shape.Path, anywhere bool) string {
	pattern := "^"
	if anywhere {
		pattern = `(^|\.)`
	}
	for i, s := range path {
		switch {
		case s.Each:
			pattern += `(\[\d+\]|\.[^.\["]+|\."(\\.|[^"\\])*")`
		case i > 0:
			pattern += `\.` + regexp.QuoteMeta(jsontree.PathKey(s.Key))
		default:
			pattern += regexp.QuoteMeta(jsontree.PathKey(s.Key))
		}
	}
	return pattern + `($|[.\[])`
}

func breaksRule(p envelope.Problem, name shape.Path) bool {
	return len(name) == 1 && p.Code == "rule" && strings.HasPrefix(p.Message, "the rule "+name[0].Key+" ")
}
