package spectest

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Validator compiles a schema with an independent validator, which asserts formats and reads
// patterns as JSON Schema does. The function it returns gives nil for a valid document.
func Validator(t testing.TB, schema []byte) func(document string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		p, err := pattern.Compile(source)
		if err != nil {
			return nil, err
		}
		return regexp.Compile(p.Go)
	})
	const location = "urn:envgen:schema"
	resource, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err == nil {
		err = compiler.AddResource(location, resource)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, schema)
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		t.Fatalf("%v\n%s", err, schema)
	}
	return func(document string) error {
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
		if err != nil {
			return err
		}
		return compiled.Validate(instance)
	}
}

// BeyondSchema reports whether Decode and a schema may rightly disagree on a document. It has a
// duplicate key, a leap second, a whole number past 64 bits as a value or a key, or another number that
// changes when it is read as a float64 and written again.
func BeyondSchema(document string) bool {
	v, err := jsontree.Parse(document)
	return err != nil || Contains(v, func(v *jsontree.Value) bool {
		keys := map[string]bool{}
		for _, m := range v.Members {
			if _, err := strconv.ParseInt(m.Key, 10, 64); errors.Is(err, strconv.ErrRange) {
				return true
			}
			keys[m.Key] = true
		}
		if _, fits := v.Int(); v.Type == jsontree.Number && !fits {
			f, ok := v.Float()
			return !ok || v.IsWhole() || !jsontree.Equal(v, float(f))
		}
		return len(keys) < len(v.Members) || strings.Contains(strings.ToUpper(v.Text), ":59:60Z")
	})
}

// Contains reports whether v, or a value anywhere in it, matches.
func Contains(v *jsontree.Value, match func(*jsontree.Value) bool) bool {
	return match(v) ||
		slices.ContainsFunc(v.Items, func(item *jsontree.Value) bool { return Contains(item, match) }) ||
		slices.ContainsFunc(v.Members, func(m jsontree.Member) bool { return Contains(m.Value, match) })
}
