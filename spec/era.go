package spec

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/envgen/envgen/internal/release/migration"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Era returns the version old, with the steps that s has for the way from it to the major version
// next, which may be s itself. Steps that do not fit the two versions give [Diagnostics].
func (s *Spec) Era(old, next *Spec) (*shape.Era, error) {
	r := &eraBuilder{reader: newReader(), old: old, next: next, era: &shape.Era{Contract: old.Contract}}
	var chosen *migrationEntry
	for _, m := range s.migrations {
		series := shape.Series(m.version.Text)
		switch {
		case compareSeries(series, shape.Series(old.Version)) <= 0 || compareSeries(series, shape.Series(next.Version)) > 0:
		case chosen != nil:
			r.relate(r.report(at(m.version), "bad_migration", "nothing was released between %s and %s, but there are two migrations", old.Version, next.Version).
				hint("make them one"), at(chosen.version), "the other is here")
		default:
			chosen = m
		}
	}
	if chosen != nil {
		r.resolve(chosen.steps)
	}
	if len(r.diagnostics) > 0 {
		return nil, r.sortedDiagnostics()
	}
	return r.era, nil
}

func compareSeries(a, b string) int { return semver.Compare("v"+a, "v"+b) }

type eraBuilder struct {
	*reader
	old, next *Spec
	era       *shape.Era
}

// subject is a kind or a type of the old version.
type subject struct {
	name string
	kind *shape.Kind
	t    *shape.Type
	// parent is what it extends. nested is set if a field has it as its type.
	parent  *subject
	nested  bool
	written []*writtenStep
}

func (r *eraBuilder) resolve(steps []*writtenStep) {
	subjects, byName := r.subjects()
	base := &subject{name: "base"}
	for _, step := range steps {
		switch {
		case step.subject == nil || step.subject.Text == "base" && byName["base"] == nil:
			base.written = append(base.written, step)
		case byName[step.subject.Text] != nil:
			byName[step.subject.Text].written = append(byName[step.subject.Text].written, step)
		default:
			r.report(at(step.subject), "bad_migration", "%s has no kind or type %s", r.old.Version, quote(step.subject.Text)).
				Hint = cmp.Or(r.choose(step.subject.Text, "its names", slices.Sorted(maps.Keys(byName))), "a migration goes by the old names")
		}
	}
	used := map[*writtenStep]bool{}
	for _, s := range subjects {
		var resolved []*shape.Migration
		answered := map[string]bool{}
		// A subject's own steps must fit it. Inherited ones apply where they do, unless it has its own.
		for _, from := range s.lineage(base) {
			check := r
			if from != s {
				check = &eraBuilder{reader: newReader(), old: r.old, next: r.next}
			}
			for _, step := range from.written {
				inheritable := step.Op != shape.Rename && (step.Op != shape.NoMigration || step.Path != nil || from == base)
				if from != s && (!inheritable || answered[step.question()]) {
					continue
				}
				if m := check.step(s, step, resolved); m != nil {
					resolved, answered[step.question()], used[step] = append(resolved, m), true, true
				}
			}
		}
		r.era.Steps = append(r.era.Steps, resolved...)
	}
	for _, step := range base.written {
		if !used[step] && step.Op == shape.Rename {
			r.report(at(step.key), "bad_migration", "base cannot be renamed").hint("put rename under the kind's old name")
		} else if !used[step] && r.step(subjects[0], step, nil) != nil {
			r.report(at(step.key), "bad_migration", "every kind has its own step for this").hint("remove it")
		}
	}
}

// question is the same for two steps that speak of the same thing.
func (step *writtenStep) question() string {
	switch step.Op {
	case shape.Move, shape.Drop:
		return "where " + step.Path.String()
	case shape.Replace:
		return "replace " + step.Path.String() + " " + step.from.Text
	}
	return string(step.Op) + " " + step.Path.String()
}

func (s *subject) lineage(base *subject) (line []*subject) {
	for at := s; at != nil && !slices.Contains(line, at); at = at.parent {
		line = append(line, at)
	}
	if s.kind != nil {
		line = append(line, base)
	}
	return line
}

// subjects returns the old kinds and then the old types. A type written in place goes by its Go name.
func (r *eraBuilder) subjects() (all []*subject, byName map[string]*subject) {
	byName, byType := map[string]*subject{}, map[*shape.Type]*subject{}
	add := func(s *subject) {
		all, byType[s.t], byName[s.name] = append(all, s), s, cmp.Or(byName[s.name], s)
	}
	for _, kind := range r.old.Kinds {
		add(&subject{name: kind.Name, kind: kind, t: kind.Type.Target})
	}
	for _, t := range r.old.Types {
		if byType[t] == nil {
			add(&subject{name: cmp.Or(t.Name, t.GoName), t: t})
		}
	}
	seen := map[*shape.Type]bool{}
	for queue := slices.Clone(r.old.Types); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !seen[t] {
			if seen[t], queue = true, append(queue, t.Parts()...); t.Target != nil {
				byType[t.Target].nested = true
			}
		}
	}
	parentIn := func(definition *node) *subject { return byName[cmp.Or(lookUp(definition, "extends"), definition).Text] }
	for _, section := range []string{"kinds", "types"} {
		entries, _ := r.section(section, r.old.parts)
		for _, e := range entries {
			s := byName[e.Key.Text]
			if s == nil || s.t.Form == shape.Ref {
				continue
			}
			s.parent = parentIn(e.Value)
			for _, member := range cmp.Or(lookUp(e.Value, "union"), new(node)).Entries {
				if m := s.t.Member(member.Key.Text); m != nil {
					byType[m.Type.Target].parent = parentIn(member.Value)
				}
			}
		}
	}
	return all, byName
}

// successor returns what a subject has become, or nil. The steps are its earlier ones.
func (r *eraBuilder) successor(s *subject, steps []*shape.Migration) *shape.Type {
	if s.kind == nil {
		at := slices.IndexFunc(r.next.Types, func(t *shape.Type) bool { return cmp.Or(t.Name, t.GoName) == s.name })
		if at < 0 {
			return nil
		}
		return r.next.Types[at]
	}
	if kind := r.next.Kind((&shape.Era{Steps: steps}).Successor(s.name)); kind != nil {
		return kind.Type
	}
	return nil
}

// step resolves a step for one subject. It returns nil after reporting why it does not fit.
func (r *eraBuilder) step(s *subject, written *writtenStep, earlier []*shape.Migration) *shape.Migration {
	m, ok := written.Migration, true
	whole := m.Op == shape.Rename || m.Op == shape.NoMigration && m.Path == nil
	if m.Kind = s.name; s.kind == nil || s.nested && !whole {
		m.Kind, m.Type = "", s.t.GoName
	}
	// A type that is gone or renamed leaves nothing to hold its new paths against until they run.
	after := r.successor(s, earlier)
	inNext := func(n *node, path shape.Path) []*shape.Type {
		if after == nil && s.kind != nil {
			r.report(at(n), "bad_migration", "%s has no kind %s", r.next.Version, s.name).hint("say what it has become, with rename")
			return nil
		}
		return r.typesAt(n, r.next, cmp.Or(after, anyType), path)
	}
	switch m.Op {
	case shape.Rename:
		ok = r.checkRename(s, written)
	case shape.NoMigration:
		ok = whole || namesRule(after, m.Path) || after != nil && hasPath(after, m.Path) || r.typesAt(written.key, r.old, s.t, m.Path) != nil
	case shape.Drop:
		ok = r.typesAt(written.key, r.old, s.t, m.Path) != nil
	case shape.Move:
		from, to := r.typesAt(written.key, r.old, s.t, m.Path), inNext(written.value, m.To)
		ok = from != nil && to != nil
	case shape.Fill:
		m.Values = shape.Values{r.value(written.value, r.next, inNext(written.key, m.Path))}
	case shape.Replace:
		before := r.typesAt(written.key, r.old, s.t, m.Path)
		if m.Path == nil && s.t.Resolve().Objects() != nil {
			r.report(at(written.key), "bad_migration", "replace needs each old value with its new one").hint("write %s: {old: new}", written.key.Text)
			return nil
		}
		if m.Values = (shape.Values{r.value(written.from, r.old, before), nil}); before != nil {
			m.Values[1] = r.value(written.value, r.next, inNext(written.key, migration.Moved(earlier, m.Path)))
		}
	}
	if !ok || slices.Contains(m.Values, nil) {
		return nil
	}
	return &m
}

func (r *eraBuilder) checkRename(s *subject, written *writtenStep) bool {
	switch {
	case s.kind == nil:
		r.report(at(written.key), "bad_migration", "%s is a type, whose name is in no document", s.name).hint("remove rename")
	case r.next.Kind(written.Text) == nil:
		var names []string
		for _, kind := range r.next.Kinds {
			names = append(names, kind.Name)
		}
		r.report(at(written.value), "bad_migration", "%s has no kind %s", r.next.Version, quote(written.Text)).Hint = r.choose(written.Text, "its kinds", names)
	default:
		return true
	}
	return false
}

func hasPath(t *shape.Type, path shape.Path) bool {
	_, err := migration.TypesAt(t, path)
	return err == nil
}

func namesRule(t *shape.Type, path shape.Path) (found bool) {
	t.Walk(func(t *shape.Type) {
		found = found || len(path) == 1 && slices.ContainsFunc(t.Rules, func(rule *shape.Rule) bool { return rule.Name == path[0].Key })
	})
	return found
}

// typesAt returns the types at a path in one version, or nil after reporting that it has no such place.
func (r *eraBuilder) typesAt(n *node, version *Spec, root *shape.Type, path shape.Path) []*shape.Type {
	types, err := migration.TypesAt(root, path)
	if wrong, ok := errors.AsType[*shape.PathError](err); ok {
		d := r.report(at(n), "bad_migration", "in %s, %s", version.Version, wrong)
		if d.Hint = r.choose(wrong.Step.Key, "the fields there", wrong.Known); !wrong.Step.Each && hasPath(root, append(slices.Clip(wrong.At), shape.Step{Each: true})) {
			d.hint("write %s[] for each of its items", wrong.At)
		}
	}
	return types
}

// value reads a value that fits one of the types, or returns nil.
func (r *eraBuilder) value(n *node, version *Spec, types []*shape.Type) *jsontree.Value {
	for i, t := range types {
		v := nodeValue(n, t)
		_, problems := envelope.CheckValue(t, v, version.Contract)
		if problems == nil {
			return v
		}
		if i == len(types)-1 {
			r.report(at(n), "bad_migration", "this value does not fit %s: %s", version.Version, problems[0]).Hint = memberHint(types, v)
		}
	}
	return nil
}
