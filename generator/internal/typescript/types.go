package typescript

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// The types name nothing global, such as Record or Array, since a contract may use those names.

// declaration describes a value as the parsers return it: a field with a default is always there.
func declaration(t *shape.Type) string {
	if t.Form != shape.Object {
		return comment("", t.Doc) + "export type " + t.GoName + " = " + expression(t) + ";"
	}
	var b strings.Builder
	b.WriteString(comment("", t.Doc) + "export interface " + t.GoName + " {\n")
	for _, f := range t.Fields {
		var tags []string
		if f.Default != nil {
			tags = append(tags, "@default "+commentText(f.Default.String()))
		}
		if f.Deprecated != "" {
			tags = append(tags, "@deprecated "+commentText(f.Deprecated))
		}
		key := f.Key
		if !identifier.MatchString(key) {
			key = quote(key)
		}
		if f.Optional {
			key += "?"
		}
		b.WriteString(comment("  ", f.Doc, tags...) + "  " + key + ": " + expression(f.Type) + ";\n")
	}
	if t.Unknown == shape.Keep {
		b.WriteString("  [key: string]: unknown;\n")
	}
	if t.Further != nil {
		b.WriteString(comment("  ", t.Further.Doc) + "  [key: string]: " + furtherValues(t) + ";\n")
	}
	return b.String() + "}"
}

// furtherValues is the type of an object's index signature, which TypeScript applies to the fields too.
func furtherValues(t *shape.Type) string {
	parts := alternatives(t.Further.Elem)
	for _, f := range t.Fields {
		parts = append(parts, alternatives(f.Type)...)
		if f.Optional {
			parts = append(parts, "undefined")
		}
	}
	seen := map[string]bool{}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool {
		repeated := seen[part]
		seen[part] = true
		return repeated
	}), " | ")
}

// operand writes a type so that a suffix applies to all of it.
func operand(t *shape.Type) string {
	parts := alternatives(t)
	if len(parts) > 1 {
		return "(" + strings.Join(parts, " | ") + ")"
	}
	return parts[0]
}

func tuple(t *shape.Type) string {
	required, _ := t.IntRange()
	var items []string
	for i, item := range t.Items {
		if int64(i) < required {
			items = append(items, expression(item))
		} else {
			items = append(items, operand(item)+"?")
		}
	}
	if t.Elem != nil {
		items = append(items, "..."+operand(t.Elem)+"[]")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// mapKey writes the part of a map's type that comes before the colon.
func mapKey(t *shape.Type) string {
	switch {
	case t.Key != nil && t.Key.Resolve().Form == shape.Enum:
		return "[key in " + expression(t.Key) + "]?"
	case t.Key != nil && t.Key.Resolve().Form == shape.Int:
		return "[key: number]"
	}
	return "[key: string]"
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

func expression(t *shape.Type) string { return strings.Join(alternatives(t), " | ") }

func alternatives(t *shape.Type) (parts []string) {
	switch t.Form {
	case shape.Ref:
		parts = []string{t.Target.GoName}
	case shape.Int, shape.Number:
		parts = []string{"number"}
	case shape.Bool:
		parts = []string{"boolean"}
	case shape.Any:
		parts = []string{"envgen.Json"}
	case shape.Const:
		for _, v := range t.Values {
			parts = append(parts, escapeInvisible(v.String()))
		}
	case shape.Enum:
		for _, m := range t.Members {
			parts = append(parts, quote(m.Value))
		}
		if t.Open {
			parts = append(parts, "(string & {})") // With a plain string, editors would forget the members.
		}
	case shape.List:
		parts = []string{operand(t.Elem) + "[]"}
	case shape.Tuple:
		parts = []string{tuple(t)}
	case shape.Map:
		parts = []string{"{ " + mapKey(t) + ": " + expression(t.Elem) + " }"}
	case shape.Union, shape.Either:
		for _, part := range t.Parts() {
			parts = append(parts, alternatives(part)...)
		}
	default:
		parts = []string{"string"}
	}
	if t.Nullable {
		parts = append(parts, "null")
	}
	return parts
}

// quote writes a string literal that is JSON as well.
func quote(s string) string { return escapeInvisible(jsontree.NewString(s).String()) }

func quoteAll(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return strings.Join(quoted, ", ")
}

// escapeInvisible spells out what ends a line in JavaScript, or hides or reorders source text.
func escapeInvisible(s string) string {
	var b strings.Builder
	for _, c := range s {
		isInvisible := c == '\ufeff' || unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
		if isInvisible && c != '\n' {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

var (
	commentBreakers = strings.NewReplacer("*/", `*\/`, "\r\n", "\n", "\t", " ")
	docTag          = regexp.MustCompile(`(^|[\s{*])@`)
)

// commentText keeps text from ending a comment, and from being read as a tag.
func commentText(s string) string {
	return docTag.ReplaceAllString(escapeInvisible(commentBreakers.Replace(strings.TrimSpace(s))), `$1\@`)
}

// comment returns whole lines, or nothing.
func comment(indent, doc string, tags ...string) string {
	text := strings.TrimSpace(commentText(doc) + "\n" + strings.Join(tags, "\n"))
	switch {
	case text == "":
		return ""
	case !strings.Contains(text, "\n"):
		return indent + "/** " + text + " */\n"
	}
	var b strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		b.WriteString(strings.TrimRight(indent+" * "+line, " ") + "\n")
	}
	return indent + "/**\n" + b.String() + indent + " */\n"
}
