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
func (s *stage) explain(problems []envelope.Problem) []envelope.Problem {
	steps := slices.Clone(s.own)
	s.kind.Type.Walk(func(t *shape.Type) { steps = append(steps, s.byType[t.GoName]...) })
	for _, step := range steps {
		if step.Op != shape.NoMigration || step.Path == nil {
			continue
		}
		var patterns []string
		for _, path := range destinations(step, steps) {
			patterns = append(patterns, pathPattern(path, step.Type != ""))
		}
		within := regexp.MustCompile(strings.Join(patterns, "|"))
		for i, p := range problems {
			if p.Code != CodeNoMigration && (within.MatchString(p.Path) || breaksRule(p, step.Path)) {
				problems[i].Code, problems[i].Message = CodeNoMigration, p.Message+" (no migration: "+step.Text+")"
			}
		}
	}
	return problems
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
