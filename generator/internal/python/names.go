package python

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/envgen/envgen/internal/contract/pkgname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// takenInModels has the attributes of pydantic's BaseModel and of its metaclass, which pydantic would
// take for a field's default. It also has the names that a class body must be able to see past its own
// fields, and the names that linters take for digits.
var takenInModels = strings.Fields(`
	Config construct copy dict from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs validate
	model_computed_fields model_config model_construct model_copy model_dump model_dump_json model_extra model_fields
	model_fields_set model_json_schema model_parametrized_name model_post_init model_rebuild model_validate
	model_validate_json model_validate_strings mro register
	bool classmethod float int list object property pydantic self str tuple typing
	I O l`)

// isNameRune reports whether Python takes r in a name and leaves it as it is.
func isNameRune(r rune) bool {
	// Go knows letters that Python 3.11 does not, all of them past the first 65,536 code points.
	return r == '_' || r <= 0xFFFF && (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
		!unicode.Is(unicode.Pattern_Syntax, r) && norm.NFKC.IsNormalString(string(r))
}

// identifier replaces what Python does not take in a name that starts with a letter.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return 'X'
	}, norm.NFKC.String(name))
}

// className is a declared type's Go name, unless Python has another use for that.
func className(t *shape.Type) string {
	name := identifier(t.GoName)
	if pkgname.IsPythonKeyword(name) || name == "I" || name == "O" {
		return name + "_"
	}
	return name
}

// snakeCase turns DAGDispatch into dag_dispatch, and HeadIDs into head_ids.
func snakeCase(goName string) string {
	runes := []rune(identifier(goName))
	isLower := func(i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }
	var b strings.Builder
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' {
			plural := isLower(i+1) && runes[i+1] == 's' && !isLower(i+2)
			if !unicode.IsUpper(runes[i-1]) || isLower(i+1) && !plural {
				b.WriteByte('_')
			}
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// kindStems returns what follows decode_ and parse_ for each kind: its name, with _ for each - and
// dot. Kinds whose names differ only in those take their Go names.
func kindStems(contract *shape.Contract) map[*shape.Kind]string {
	stems := map[*shape.Kind]string{}
	uses := map[string]int{}
	for _, kind := range contract.Kinds {
		stems[kind] = identifier(strings.NewReplacer("-", "_", ".", "_").Replace(kind.Name))
		uses[stems[kind]]++
	}
	for kind, stem := range stems {
		if uses[stem] > 1 {
			stems[kind] = snakeCase(kind.Type.Target.GoName)
		}
	}
	return stems
}

// kindValue names a kind's Kind.
func kindValue(stem string) string {
	if unicode.IsDigit([]rune(stem)[0]) {
		return "x" + stem + "_kind"
	}
	return stem + "_kind"
}

// attributes names an object's fields, and then its predicates. A key that can name an attribute
// does. Any other is its Go name in snake case, with as many underscores behind it as make it free.
// The order of the fields has no say.
func (m *module) attributes(object *shape.Type) map[any]string {
	if names := m.attributesOf[object]; names != nil {
		return names
	}
	names := map[any]string{}
	used := map[string]bool{}
	free := func(name string) bool {
		return !used[name] && !m.classes[name] && !pkgname.IsPythonKeyword(name) && !slices.Contains(takenInModels, name)
	}
	take := func(owner any, name string) {
		for !free(name) {
			name += "_"
		}
		names[owner] = name
		used[name] = true
	}
	var renamed []*shape.Field
	for _, f := range object.Fields {
		if f.Key != "" && f.Key == identifier(f.Key) && unicode.IsLetter([]rune(f.Key)[0]) && free(f.Key) {
			take(f, f.Key)
		} else {
			renamed = append(renamed, f)
		}
	}
	slices.SortFunc(renamed, func(a, b *shape.Field) int { return cmp.Compare(a.Key, b.Key) })
	for _, f := range renamed {
		take(f, snakeCase(f.GoName))
	}
	for _, p := range object.Predicates {
		take(p, "is_"+snakeCase(p.GoName))
	}
	m.attributesOf[object] = names
	return names
}
