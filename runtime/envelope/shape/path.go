package shape

import (
	"fmt"
	"math"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Path leads from an object into its fields and lists, as in findings[].met. A key that is not a
// word is written as a JSON string.
type Path []Step

// Step goes to one key, or to each item of a list.
type Step struct {
	Key  string
	Each bool
}

// Index reads a key of a migration's path as the index of a tuple's item.
func (s Step) Index() (index int, ok bool) {
	n, ok := IntKey(s.Key)
	return int(n), ok && n >= 0 && n <= math.MaxInt32
}

// ParsePath reads a text that is one path.
func ParsePath(text string) (Path, error) {
	path, rest := CutPath(text)
	if path == nil || rest != "" {
		return nil, fmt.Errorf("%q is not a path such as unit.id or files[].path", text)
	}
	return path, nil
}

// CutPath reads the longest path that text starts with, which may be none.
func CutPath(text string) (path Path, rest string) {
	for rest = text; ; {
		length := jsontree.WordLen(text)
		key := text[:length]
		if strings.HasPrefix(text, `"`) {
			if quoted, end, err := new(jsontree.Reader).Read(text, 0); err == nil {
				key, length = quoted.Text, end
			}
		}
		if length == 0 {
			return path, rest
		}
		path, rest = append(path, Step{Key: key}), text[length:]
		for strings.HasPrefix(rest, "[]") {
			path, rest = append(path, Step{Each: true}), rest[2:]
		}
		var more bool
		if text, more = strings.CutPrefix(rest, "."); !more {
			return path, rest
		}
	}
}

func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.Each:
			b.WriteString("[]")
		case i > 0:
			b.WriteString("." + jsontree.PathKey(step.Key))
		default:
			b.WriteString(jsontree.PathKey(step.Key))
		}
	}
	return b.String()
}

// MarshalText writes the path as a spec does.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads the path with ParsePath.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

// Select returns the values at the end of the path, with nil for each absent one. A list that is
// absent or null has no items.
func (p Path) Select(root *jsontree.Value) []*jsontree.Value {
	values := []*jsontree.Value{root}
	for _, step := range p {
		var next []*jsontree.Value
		for _, v := range values {
			if !step.Each {
				next = append(next, v.Get(step.Key))
			} else if v != nil {
				next = append(next, v.Items...)
			}
		}
		values = next
	}
	return values
}

// PathError says where a path leaves its type.
type PathError struct {
	// At is the part of the path that is sound, and Step the one that is not.
	At   Path
	Step Step
	// Known lists the keys that there are at that place.
	Known []string
}

func (e *PathError) Error() string {
	switch {
	case e.Step.Each:
		return fmt.Sprintf("%s is not a list", e.At)
	case len(e.At) == 0:
		return fmt.Sprintf("there is no field %s", jsontree.PathKey(e.Step.Key))
	}
	return fmt.Sprintf("%s has no field %s", e.At, jsontree.PathKey(e.Step.Key))
}

// Types returns the type at the end of the path: several where it passes through a union, one for
// each member that has the field. Its error is a *PathError.
func (p Path) Types(root *Type) ([]*Type, error) {
	types := []*Type{root}
	for i, step := range p {
		var next []*Type
		var objects []*Type
		seen := map[*Type]bool{}
		add := func(t *Type) {
			if !seen[t] {
				seen[t], next = true, append(next, t)
			}
		}
		for _, t := range types {
			if t = t.Resolve(); step.Each && t.Form == List {
				add(t.Elem)
			}
			objects = append(objects, t.Objects()...)
		}
		for _, object := range objects {
			if f := object.Field(step.Key); f != nil && !step.Each {
				add(f.Type)
			}
		}
		if next == nil {
			return nil, &PathError{At: p[:i], Step: step, Known: keysOf(objects)}
		}
		types = next
	}
	return types, nil
}

func keysOf(objects []*Type) (keys []string) {
	for _, object := range objects {
		for _, f := range object.Fields {
			keys = append(keys, f.Key)
		}
	}
	return keys
}
