package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// route is a kind's way from one era to the current one.
type route struct {
	start  *shape.Contract
	stages []*stage
	// deadEnd says why the route does not reach the version end, if it has a code.
	deadEnd envelope.Problem
	end     *shape.Contract
	// stamps lists where the kind has its stamp in this era.
	stamps []shape.Path
}

// stage is a kind in one era, with the steps that lead on from it.
type stage struct {
	kind   *shape.Kind
	own    []*shape.Migration
	byType map[string][]*shape.Migration
}

func plan(eras []*shape.Era, name string) ([]*route, error) {
	if !slices.ContainsFunc(eras, func(era *shape.Era) bool { return era.Contract.Kind(name) != nil }) {
		return nil, fmt.Errorf("no version of %s has a kind %q", eras[len(eras)-1].Contract.Name, name)
	}
	routes := make([]*route, len(eras))
	for i, era := range eras {
		r := &route{start: era.Contract}
		if routes[i] = r; !r.lay(eras[i:], ancestor(eras, i, name)) {
			r.deadEnd = envelope.Problem{Code: CodeNoMigration, Message: fmt.Sprintf("%s has no kind %s", era.Contract.Version, name)}
		}
	}
	return routes, nil
}

// ancestor returns the name that a kind has in eras[i]. Where kinds were merged, its own name wins.
func ancestor(eras []*shape.Era, i int, name string) string {
	last := len(eras) - 1
	for eras[last].Contract.Kind(name) == nil {
		last--
	}
	for ; last < i; last++ {
		name = eras[last].Successor(name)
	}
	for ; last > i; last-- {
		if before := eras[last-1]; before.Contract.Kind(name) == nil || before.Successor(name) != name {
			at := slices.IndexFunc(before.Contract.Kinds, func(k *shape.Kind) bool { return before.Successor(k.Name) == name })
			if at < 0 {
				return ""
			}
			name = before.Contract.Kinds[at].Name
		}
	}
	return name
}

// lay follows a kind through the eras. It reports whether the first of them has the kind.
func (r *route) lay(eras []*shape.Era, name string) bool {
	for i, era := range eras {
		r.end = era.Contract
		kind := era.Contract.Kind(name)
		if kind == nil {
			r.deadEnd = envelope.Problem{Code: CodeNoMigration, Message: fmt.Sprintf("the kind %s was removed, and nothing takes its place", name)}
			return i > 0
		}
		s := &stage{kind: kind, byType: map[string][]*shape.Migration{}}
		if r.stages = append(r.stages, s); i == 0 {
			r.stamps = stampPaths(kind.Type, nil, map[*shape.Type]bool{})
		}
		for _, step := range era.Steps {
			switch {
			case step.Type != "":
				s.byType[step.Type] = append(s.byType[step.Type], step)
			case step.Kind == name && step.Op == shape.NoMigration && step.Path == nil:
				r.end = eras[i+1].Contract
				r.deadEnd = envelope.Problem{Code: CodeNoMigration, Message: fmt.Sprintf("%s has no migration: %s", name, step.Text)}
				return true
			case step.Kind == name:
				s.own = append(s.own, step)
			}
		}
		name = era.Successor(name)
	}
	return true
}

// stampPaths returns the places of the version fields that lie in no list or map.
func stampPaths(t *shape.Type, at shape.Path, seen map[*shape.Type]bool) (paths []shape.Path) {
	if t = t.Resolve(); t.Form == shape.Version {
		return []shape.Path{at}
	}
	for _, object := range t.Objects() {
		if seen[object] {
			continue
		}
		seen[object] = true
		for _, f := range object.Fields {
			paths = append(paths, stampPaths(f.Type, append(slices.Clip(at), shape.Step{Key: f.Key}), seen)...)
		}
	}
	slices.SortStableFunc(paths, func(a, b shape.Path) int { return cmp.Compare(len(a), len(b)) })
	return paths
}

func (r *route) stamp(doc *jsontree.Value) (stamp string, at shape.Path) {
	for _, path := range r.stamps {
		if v := path.Select(doc)[0]; v.Is(jsontree.String) && v.Text != "" {
			return v.Text, path
		}
	}
	return "", nil
}

// routeOf finds the era that wrote a document. The stamp's own place may differ from era to era.
func (j *job) routeOf(doc *jsontree.Value) (*route, *Error) {
	var stamp string
	var at shape.Path
	for _, r := range j.routes {
		if found, path := r.stamp(doc); found != "" {
			if stamp, at = found, path; j.routeFrom(stamp) == r {
				return r, nil
			}
		}
	}
	problem := envelope.Problem{Path: at.String(), Code: CodeUnknownVersion}
	switch r := j.routeFrom(stamp); {
	case r != nil && len(r.stages) == 0:
		return r, nil
	case j.from != nil && compareVersions(stamp, j.current().Version) <= 0:
		return j.from, nil
	case stamp == "" && len(j.routes) == 1:
		return j.routes[0], nil
	case stamp == "":
		problem.Message = "the document has no version stamp; say which version wrote it, with --from or migrate.From"
	case r != nil:
		problem.Message = fmt.Sprintf("the stamp is %s, but that version has no stamp here; say which version wrote the document, with --from or migrate.From", stamp)
	default:
		problem.Message = fmt.Sprintf("the stamp is %s: %s", brief(jsontree.NewString(stamp)), j.whyUnknown(stamp))
	}
	refusal := &Error{Problems: []envelope.Problem{problem}}
	if major, ok := shape.StampMajor(stamp); ok && major > j.current().Major() {
		refusal.cause = &envelope.VersionError{Stamp: jsontree.Clip(stamp, 80), Reader: j.current().Version}
	}
	return nil, refusal
}

func (j *job) current() *shape.Contract { return j.routes[len(j.routes)-1].start }

// routeFrom returns the route that starts at a version's era, or nil.
func (j *job) routeFrom(version string) *route {
	series := shape.Series(version)
	for _, r := range j.routes {
		if series == shape.Series(r.start.Version) && compareVersions(version, r.start.Version) <= 0 {
			return r
		}
	}
	return nil
}

func (j *job) whyUnknown(version string) string {
	current := j.current()
	if _, ok := shape.StampMajor(version); !ok {
		return "that is not a version such as 1.2.0"
	}
	if compareVersions(version, current.Version) > 0 {
		return fmt.Sprintf("that is newer than %s %s, and migrations only go forward", current.Name, current.Version)
	}
	return fmt.Sprintf("%s has no such release", current.Name)
}

// compareVersions orders versions by their three numbers. A pre-release counts as its release.
func compareVersions(a, b string) int { return slices.Compare(numbers(a), numbers(b)) }

func numbers(version string) []uint64 {
	if end := strings.IndexAny(version, "-+"); end >= 0 {
		version = version[:end]
	}
	var parts []uint64
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.ParseUint(part, 10, 64)
		parts = append(parts, n)
	}
	return parts
}
