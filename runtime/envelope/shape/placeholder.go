package shape

import (
	"cmp"
	"strings"
)

// maxPlaceholder keeps a huge minimum length from being padded out.
const maxPlaceholder = 4096

// Placeholder returns the <text> that stands for a free-text string in prompt examples. The string,
// of type t, is the field's value or lies in its lists and maps. The text is the field's doc, or
// else its key, cut or padded to fit t. It is empty if no such text is a valid t.
func (f *Field) Placeholder(t *Type) string {
	if t = t.Resolve(); t.Form != String {
		return ""
	}
	lo, hi := t.IntRange()
	if hi < 3 || lo > maxPlaceholder {
		return ""
	}
	text := []rune(cmp.Or(strings.Join(strings.Fields(cmp.Or(f.Doc, t.Doc)), " "), f.Key))
	text = text[:min(int64(len(text)), hi-2)]
	placeholder := "<" + string(text) + strings.Repeat(".", max(0, int(lo)-2-len(text))) + ">"
	if t.Pattern != nil && !t.Pattern.Matches(placeholder) {
		return ""
	}
	return placeholder
}
