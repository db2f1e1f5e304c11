package diffinput

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/contract/jsonpointer"
	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec/diff"
)

// What two schemas say to people is compared in the schemas themselves. A spec has no place for some
// of it, such as a property's title or a second example, and joins some, such as a list's doc and its items'.

var annotationKeywords = []string{"title", "description", "examples", "example", "$comment", "deprecated", "format", "readOnly", "writeOnly"}

// annotationChanges lists the places that both schemas have and annotate differently.
func annotationChanges(kind string, before, after *jsontree.Value) (changes []diff.Change) {
	seen := map[*jsontree.Value]bool{}
	schemas := [2]schema{{before, keyIndex{}}, {after, keyIndex{}}}
	var compare func(at sample.Place, was, now []*jsontree.Value)
	compare = func(at sample.Place, was, now []*jsontree.Value) {
		was, now = schemas[0].applying(was), schemas[1].applying(now)
		for _, keyword := range annotationKeywords {
			if !maps.Equal(valuesOf(keyword, was), valuesOf(keyword, now)) {
				change := diff.Change{Kind: kind, Path: at.String(), Bump: diff.Patch, Sort: diff.DocsChanged}
				if change.Message = "The " + keyword + " of " + change.Path + " changes."; len(at) == 0 {
					change.Message = "The " + keyword + " of the schema changes."
				}
				changes = append(changes, change)
			}
		}
		// Going on only where something is new ends recursion.
		fresh := false
		for _, s := range slices.Concat(was, now) {
			fresh, seen[s] = fresh || !seen[s], true
		}
		if !fresh {
			return
		}
		_, old := inside(was)
		steps, current := inside(now)
		for _, step := range steps {
			if old[step] != nil {
				compare(at.Then(step.Into, step.Name), old[step], current[step])
			}
		}
	}
	compare(nil, []*jsontree.Value{before}, []*jsontree.Value{after})
	return changes
}

func valuesOf(keyword string, schemas []*jsontree.Value) map[string]bool {
	values := map[string]bool{}
	for _, s := range schemas {
		// The format date-time is a type, and so is compared with the types.
		if v := s.Get(keyword); v != nil && (keyword != "format" || v.Text != "date-time") {
			values[v.Fingerprint()] = true
		}
	}
	return values
}

// inside returns the schemas one step into a value, and those steps in order.
func inside(schemas []*jsontree.Value) (steps []sample.Step, byStep map[sample.Step][]*jsontree.Value) {
	byStep = map[sample.Step][]*jsontree.Value{}
	add := func(step sample.Step, s *jsontree.Value) {
		if s == nil {
			return
		}
		if byStep[step] == nil {
			steps = append(steps, step)
		}
		byStep[step] = append(byStep[step], s)
	}
	for _, s := range schemas {
		if properties := s.Get("properties"); properties != nil {
			for _, m := range properties.Members {
				add(sample.Step{Into: sample.Field, Name: m.Key}, m.Value)
			}
		}
		add(sample.Step{Into: sample.Item}, s.Get("items"))
		add(sample.Step{Into: sample.Entry}, s.Get("additionalProperties"))
	}
	return steps, byStep
}

type schema struct {
	root *jsontree.Value
	// keys indexes the objects that references lead through.
	keys keyIndex
}

type keyIndex map[*jsontree.Value]map[string]*jsontree.Value

// applying adds the schemas that describe the same value as the given ones.
func (s schema) applying(queue []*jsontree.Value) (all []*jsontree.Value) {
	seen := map[*jsontree.Value]bool{nil: true}
	for queue = slices.Clone(queue); len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if seen[v] {
			continue
		}
		seen[v], all = true, append(all, v)
		for _, m := range v.Members {
			switch m.Key {
			case "allOf", "anyOf", "oneOf":
				queue = append(queue, m.Value.Items...)
			case "if", "then", "else", "not":
				queue = append(queue, m.Value)
			case "$ref":
				queue = append(queue, s.resolve(m.Value.Text))
			}
		}
	}
	return all
}

// resolve follows a reference by JSON pointer. It returns nil for any other.
func (s schema) resolve(ref string) *jsontree.Value {
	address, err := url.Parse(ref)
	if err != nil || !strings.Contains(ref, "#") {
		return nil
	}
	tokens := strings.Split(address.Fragment, "/")
	if tokens[0] != "" {
		return nil
	}
	v := s.root
	for _, token := range tokens[1:] {
		if v = s.child(v, jsonpointer.Unescape(token)); v == nil {
			break
		}
	}
	return v
}

func (s schema) child(v *jsontree.Value, key string) *jsontree.Value {
	if s.keys[v] == nil {
		s.keys[v] = map[string]*jsontree.Value{}
		for i, item := range v.Items {
			s.keys[v][strconv.Itoa(i)] = item
		}
		for _, m := range v.Members {
			s.keys[v][m.Key] = m.Value
		}
	}
	return s.keys[v][key]
}
