package goname

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// HeldAs returns the form whose usual Go type holds t's values. It is Any for raw JSON.
func HeldAs(t *shape.Type) shape.Form {
	switch t = t.Resolve(); t.Form {
	case shape.Either:
		return shape.Any
	case shape.Version:
		return shape.String
	case shape.Const:
		form := shape.Form("")
		for _, v := range t.Values {
			switch own := formOf(v); {
			case v.Type == jsontree.Null:
			case form == "" || form == own:
				form = own
			default:
				return shape.Any
			}
		}
		if form == "" {
			return shape.Any
		}
		return form
	}
	return t.Form
}

func formOf(v *jsontree.Value) shape.Form {
	if _, whole := v.Int(); whole {
		return shape.Int
	}
	switch v.Type {
	case jsontree.String:
		return shape.String
	case jsontree.Bool:
		return shape.Bool
	}
	return shape.Any
}

// IsKnownType reports whether a go_type is one that needs no package of the user's.
func IsKnownType(goType string) bool {
	_, _, isInt := shape.GoIntRange(goType)
	return isInt || holders[goType] != nil
}

// holders has the forms that each known Go type, other than the integers, can hold.
var holders = map[string][]shape.Form{
	"string":        {shape.String, shape.Enum, shape.Timestamp},
	"bool":          {shape.Bool},
	"float32":       {shape.Number},
	"float64":       {shape.Number},
	"any":           {shape.Any},
	"time.Time":     {shape.Timestamp},
	"time.Duration": {shape.Int},
}

// Misfit says why a known Go type cannot hold t, or returns "". An end of a range that the spec
// leaves open is no reason: decoding refuses the values beyond the Go type's own.
func Misfit(goType string, t *shape.Type) string {
	t = t.Resolve()
	form := HeldAs(t)
	lo, hi, isInt := shape.GoIntRange(goType)
	switch {
	case isInt && form == shape.Int:
		for _, limit := range namedNumbers(t) {
			if n, _ := strconv.ParseInt(limit, 10, 64); n < lo || n > hi {
				return "cannot hold " + limit
			}
		}
		return ""
	case goType == "time.Duration" && t.Format == "duration":
		return ""
	case !slices.Contains(holders[goType], form):
		return "cannot hold " + FormPhrase(t)
	case goType == "float32":
		for _, limit := range namedNumbers(t) {
			if _, err := strconv.ParseFloat(limit, 32); err != nil {
				return "cannot hold " + limit
			}
		}
	}
	return ""
}

// namedNumbers returns the bounds and the constants that the spec gives a numeric type.
func namedNumbers(t *shape.Type) (numbers []string) {
	for _, bound := range []json.Number{t.Min, t.Max} {
		if bound != "" {
			numbers = append(numbers, string(bound))
		}
	}
	for _, v := range t.Values {
		if n, whole := v.Int(); whole {
			numbers = append(numbers, strconv.FormatInt(n, 10))
		}
	}
	return numbers
}

// FormPhrase names the sort of value that t has, with its article.
func FormPhrase(t *shape.Type) string {
	switch form := HeldAs(t); form {
	case shape.Any:
		return "values of several JSON types"
	case shape.Int, shape.Enum, shape.Object:
		return "an " + string(form)
	default:
		return "a " + string(form)
	}
}

// LosesNull reports whether nil would stand for both null and an absent key, if an optional field of
// type t were not wrapped. Raw JSON keeps the two apart.
func LosesNull(t *shape.Type) bool {
	return t.AdmitsNull() && (HeldAs(t) != shape.Any || t.ChosenGoType() != "")
}
