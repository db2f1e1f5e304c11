package spectest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var (
	lengthRanges = [][2]json.Number{{"1", ""}, {"", "3"}, {"2", "4"}, {"2", "2"}, {"0", "20"}}
	intRanges    = [][2]json.Number{
		{
			"0", "",
		}, {
			"", "-1",
		}, {"1", "5"}, {"-3", "3"}, {"7", "7"}, {"0", "9007199254740993"}, {"-9223372036854775808", "9223372036854775807"},
	}
	keyRanges    = [][2]json.Number{{"0", ""}, {"", "-1"}, {"1", "5"}, {"-120", "37"}, {"17", ""}, {"95", "1204"}}
	numberRanges = [][2]json.Number{{"0", ""}, {"", "100"}, {"0", "1"}, {"-1.5", "2.25"}, {"0.1", "0.3"}}
)

// expression writes a type on one line.
func (a *author) expression(depth int) (string, *shape.Type) {
	line, t := a.alternative(depth)
	if depth > 0 && a.oneIn(8) && !t.AdmitsNull() {
		either := &shape.Type{Form: shape.Either, Options: []*shape.Type{t}}
		for range 4 {
			if other, option := a.alternative(depth - 1); !option.AdmitsNull() && !overlap(either, option) {
				line = line + " | " + other
				either.Options = append(either.Options, option)
			}
		}
		if len(either.Options) > 1 {
			t = either
		}
	}
	if a.oneIn(4) && !t.AdmitsNull() {
		line = line + " | null"
		t.Nullable = true
	}
	return line, t
}

func overlap(a, b *shape.Type) bool {
	for jsonType := jsontree.Null; jsonType <= jsontree.Object; jsonType++ {
		if a.Admits(jsonType) && b.Admits(jsonType) {
			return true
		}
	}
	return false
}

func (a *author) alternative(depth int) (string, *shape.Type) {
	switch choice := a.IntN(24); {
	case choice >= 22 && depth > 0:
		return a.tuple(depth)
	case choice == 21 && depth > 0:
		keys, key := a.keyType()
		line, elem := a.expression(depth - 1)
		return "map(" + keys + ", " + line + ")", &shape.Type{Form: shape.Map, Key: key, Elem: elem}
	case choice == 20:
		format := pick(a.dice, shape.Formats())
		return format.Name,
			&shape.Type{Form: shape.String, Format: format.Name, Pattern: pattern.MustCompile(format.Pattern)}
	case choice < 4 && depth > 0:
		line, elem := a.expression(depth - 1)
		if strings.Contains(line, " | ") {
			line = "(" + line + ")"
		}
		t := &shape.Type{Form: shape.List, Elem: elem}
		return line + "[" + a.bounds(t, lengthRanges) + "]", t
	case choice == 4 && depth > 0:
		line, elem := a.expression(depth - 1)
		return "map(" + line + ")", &shape.Type{Form: shape.Map, Elem: elem}
	case choice < 10 && len(a.named) > 0:
		target := pick(a.dice, a.named)
		return target.Name, shape.RefTo(target)
	case choice == 10 && depth == 2:
		t := new(shape.Type)
		names := a.enumMembers(t)
		for i, name := range names {
			if !slices.Contains(plainMembers, name) {
				names[i] = text(name).String()
			}
		}
		return "enum(" + strings.Join(names, ", ") + ")", shape.RefTo(t)
	case choice == 11:
		t := &shape.Type{Form: shape.Const, Values: several(a.dice, constants, 1, pick(a.dice, []int{1, 3}))}
		return "const(" + t.Values.String() + ")", t
	}
	t := &shape.Type{Form: pick(a.dice, []shape.Form{
		shape.String, shape.String, shape.String, shape.Int, shape.Int, shape.Number, shape.Number, shape.Bool, shape.Bool,
		shape.Any, shape.Timestamp, shape.Version,
	})}
	ranges := map[shape.Form][][2]json.Number{
		shape.String: lengthRanges,
		shape.Int:    intRanges,
		shape.Number: numberRanges,
	}[t.Form]
	if bounds := a.bounds(t, ranges); bounds != "" {
		return string(t.Form) + "(" + bounds + ")", t
	}
	return string(t.Form), t
}

func (a *author) tuple(depth int) (string, *shape.Type) {
	t := &shape.Type{Form: shape.Tuple}
	var lines []string
	count := a.between(1, 3)
	required := min(count, a.between(0, 5))
	for i := range count {
		line, item := a.expression(depth - 1)
		if i >= required {
			line += "?"
		}
		lines = append(lines, line)
		t.Items = append(t.Items, item)
	}
	t.Min = json.Number(strconv.Itoa(required))
	t.Max = json.Number(strconv.Itoa(count))
	if a.oneIn(3) {
		var line string
		line, t.Elem = a.expression(depth - 1)
		lines = append(lines, "..."+line)
		t.Max = ""
	}
	return "tuple(" + strings.Join(lines, ", ") + ")", shape.RefTo(t)
}

// keyType writes the type of a map's keys.
func (a *author) keyType() (string, *shape.Type) {
	switch a.IntN(5) {
	case 0:
		return "enum(low, high)", &shape.Type{Form: shape.Enum, Members: []*shape.Member{{Value: "low"}, {Value: "high"}}}
	case 1:
		return extensionType, a.extensionKeys()
	case 2:
		return "string(2..4)", &shape.Type{Form: shape.String, Min: "2", Max: "4"}
	}
	t := &shape.Type{Form: shape.Int}
	if bounds := a.bounds(t, keyRanges); bounds != "" {
		return "int(" + bounds + ")", t
	}
	return "int", t
}

// extensionType names a type of keys that no field's key fits.
const extensionType, extensionPattern = "Extension", `^x-\w`

func (a *author) extensionKeys() *shape.Type {
	a.usesExtensions = true
	return &shape.Type{Form: shape.String, Pattern: pattern.MustCompile(extensionPattern)}
}

func (a *author) bounds(t *shape.Type, ranges [][2]json.Number) string {
	if ranges == nil || a.oneIn(2) {
		return ""
	}
	chosen := pick(a.dice, ranges)
	dots := ".."
	t.Min = chosen[0]
	t.Max = chosen[1]
	t.ExclusiveMin = t.Form == shape.Number && t.Min != "" && a.oneIn(2)
	if t.ExclusiveMin {
		dots = "<" + dots
	}
	t.ExclusiveMax = t.Form == shape.Number && t.Max != "" && a.oneIn(2)
	if t.ExclusiveMax {
		dots += "<"
	}
	return t.Min.String() + dots + t.Max.String()
}
