package testgates

import (
	"fmt"
	"path"
	"strings"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Names are the tests that a field of the envelope names, each with the reason that stands beside it.
type Names struct {
	// field is empty if the kind has none.
	field string
	all   []trace.Test
	index testreport.Names
}

// NamesIn reads the field at a path, which may be nil.
func NamesIn(document *jsontree.Value, field shape.Path) *Names {
	names := &Names{}
	if len(field) == 0 {
		return names
	}
	names.field = field.String()
	last := len(field) - 1
	for _, holder := range field[:last].Select(document) {
		for _, value := range field[last:].Select(holder) {
			if !value.Is(jsontree.Array) {
				names.add(value, holder, last > 0)
				continue
			}
			for _, item := range value.Items {
				names.add(item, nil, false)
			}
		}
	}
	texts := make([]string, len(names.all))
	for i, name := range names.all {
		texts[i] = name.Name
	}
	names.index = testreport.NewNames(texts)
	return names
}

func (n *Names) add(value, holder *jsontree.Value, holderHasReason bool) {
	if value.Is(jsontree.Object) {
		holder = value
		holderHasReason = true
		value = value.Get(gatespec.TestNameKey)
	}
	if !value.Is(jsontree.String) {
		return
	}
	name := trace.Test{Name: value.Text}
	for _, key := range []string{"reason", "why", "note"} {
		if holderHasReason && name.Note == "" && holder.Get(key).Is(jsontree.String) {
			name.Note = holder.Get(key).Text
		}
	}
	n.all = append(n.all, name)
}

// test returns the entry that covers a test, or nil. A nil Names has none.
func (n *Names) test(test testreport.Test) *trace.Test {
	if n == nil {
		return nil
	}
	if covering := n.index.Covering(test); len(covering) > 0 {
		return &n.all[covering[0]]
	}
	return nil
}

// file returns the entry that names one of the files, by its whole path or by the end of it, or nil.
func (n *Names) file(root string, files ...string) *trace.Test {
	if n == nil {
		return nil
	}
	for i, entry := range n.all {
		name := path.Clean(strings.ReplaceAll(strings.TrimPrefix(strings.Trim(entry.Name, " `"), root), `\`, "/"))
		for _, file := range files {
			if file != "" && strings.HasSuffix("/"+file, "/"+strings.TrimPrefix(name, "/")) {
				return &n.all[i]
			}
		}
	}
	return nil
}

// howToDeclare is the advice on a failure that a declaration would turn into a warning.
func (n *Names) howToDeclare() string {
	if n.field == "" {
		return "This phase allows no change to what an existing test checks."
	}
	list, _, _ := strings.Cut(n.field, "[]")
	return fmt.Sprintf("To declare a test that the task had to change or remove, add its name as it stands here to %s, "+
		"or the path of the changed file that affects it.", list)
}

// declaredByName is the cause for a declared test, with its subtests. The note says what became of it.
func declaredByName(entry *trace.Test, note string) cause {
	why := declaredByFile(entry.Name, entry)
	why.one = note + ", and is declared" + reasonOf(entry)
	return why
}

// declaredByFile is the cause for the tests that declared files cover.
func declaredByFile(files string, entry *trace.Test) cause {
	return cause{subject: files, many: "is declared, and covers %s" + reasonOf(entry)}
}

func reasonOf(entry *trace.Test) string {
	const maxReason = 500
	if reason := strings.Join(strings.Fields(entry.Note), " "); reason != "" {
		return ": " + jsontree.Clip(reason, maxReason)
	}
	return ""
}
