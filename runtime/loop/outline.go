package loop

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// outline writes an earlier envelope as indented lines. It is not JSON, so a reply that quotes it
// cannot be taken for an answer. Strings stay quoted and on one line, so that what an earlier agent
// wrote cannot pass for a part of the prompt.
func outline(document *jsontree.Value) string {
	var b strings.Builder
	writeOutline(&b, document, "")
	return strings.TrimSpace(b.String())
}

func writeOutline(b *strings.Builder, v *jsontree.Value, indent string) {
	entry := func(label string, value *jsontree.Value) {
		b.WriteString("\n" + indent + label)
		writeOutline(b, value, indent+"  ")
	}
	switch {
	case len(v.Members) > 0:
		for _, m := range v.Members {
			entry(jsontree.PathKey(m.Key)+":", m.Value)
		}
	case len(v.Items) > 0:
		for _, item := range v.Items {
			entry("-", item)
		}
	case v.Is(jsontree.Object) || v.Is(jsontree.Array):
		b.WriteString(" (empty)")
	default:
		b.WriteString(" " + v.String())
	}
}
