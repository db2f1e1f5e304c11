package envelope_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/testdata/golden/features"
	"github.com/envgen/envgen/testdata/golden/tour"
)

// holdToSchema checks that Decode and an independent validator both give the verdicts.
func holdToSchema[T any](t *testing.T, kind *envelope.Kind[T], verdicts map[string]bool) {
	t.Helper()
	parse := func(text string) any {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("kind.json", parse(kind.Schema())); err != nil {
		t.Fatal(err)
	}
	verdicts[kind.Example()] = true
	for text, valid := range verdicts {
		_, err := kind.Decode([]byte(text))
		if schemaErr := compiler.MustCompile("kind.json").Validate(parse(text)); (err == nil) != valid || (schemaErr == nil) != valid {
			t.Errorf("valid should be %v for %s: Decode gives %v, and the schema %v", valid, text, err, schemaErr)
		}
	}
}

func TestCustomFields(t *testing.T) {
	kind, err := tour.BuildKind.WithFields(
		envelope.CustomField{Name: "ticket", Type: envelope.CustomString, Required: true, Description: "The ticket."},
		envelope.CustomField{Name: "cost", Type: envelope.CustomNumber},
		envelope.CustomField{Name: "risky", Type: envelope.CustomBoolean},
		envelope.CustomField{Name: "labels", Type: envelope.CustomStrings},
	)
	if err != nil {
		t.Fatal(err)
	}
	const base = `{"summary": "x", "changed_files": ["a"], "head": "9f2c1e7"`
	holdToSchema(t, kind, map[string]bool{base + `}`: false, base + `, "ticket": "T"}`: true, base + `, "ticket": "T", "cost": "1"}`: false})
	holdToSchema(t, tour.BuildKind, map[string]bool{base + `}`: true, base + `, "ticket": "T"}`: false})

	reading, err := kind.Read(base + `, "Ticket": "T-1", "cost": "1.5", "labels": ["a", "b"]}`)
	if err != nil {
		t.Fatal(err)
	}
	ticket, _ := reading.Custom.String("ticket")
	cost, _ := reading.Custom.Number("cost")
	labels, _ := reading.Custom.Strings("labels")
	_, hasRisky := reading.Custom.Bool("risky")
	_, summaryIsCustom := reading.Custom.String("summary")
	if ticket != "T-1" || cost != 1.5 || !slices.Equal(labels, []string{"a", "b"}) || hasRisky || summaryIsCustom || reading.Value.Head != "9f2c1e7" {
		t.Errorf("read %s as %+v", reading.Document(), reading.Value)
	}
	if err := kind.Validate(reading.Value); err != nil {
		t.Errorf("the typed value, which has no custom fields, is refused: %v", err)
	}
	if _, err := kind.Parse(base + `, "ticket": "<The ticket.>"}`); firstCode(t, err) != "placeholder" {
		t.Errorf("an echo gives %v", err)
	}
}

func TestCustomFieldsOnAUnion(t *testing.T) {
	kind, err := features.OutcomeKind.WithFields(envelope.CustomField{Name: "n", Type: envelope.CustomNumber, Required: true})
	if err != nil {
		t.Fatal(err)
	}
	holdToSchema(t, kind, map[string]bool{`{"result": "stuck", "summary": ""}`: false, `{"result": "stuck", "summary": "", "n": 1}`: true})
}

func TestBadCustomFields(t *testing.T) {
	text := envelope.CustomString
	for _, fields := range [][]envelope.CustomField{
		{{Name: "summary", Type: text}}, {{Name: "changedFiles", Type: text}}, {{Name: "a", Type: text}, {Name: "a", Type: text}},
		{{Name: "", Type: text}}, {{Name: "a", Type: "int"}},
	} {
		if _, err := phases.BuildKind.WithFields(fields...); err == nil {
			t.Errorf("%v is taken", fields)
		}
	}
}

func TestExpect(t *testing.T) {
	kind, err := phases.BuildKind.Expect("commit_message", "T-7")
	if err != nil {
		t.Fatal(err)
	}
	const base = `{"status": "fail", "summary": "x"`
	holdToSchema(t, kind, map[string]bool{base + `}`: false, base + `, "commit_message": "T-8"}`: false, base + `, "commit_message": "T-7"}`: true})
	if _, err := kind.Parse(final); firstCode(t, err) != "expected_value" || !strings.Contains(kind.Prompt(), `commit_message must be exactly "T-7"`) {
		t.Errorf("got %v, with the prompt %s", err, kind.Prompt())
	}
	for path, value := range map[string]any{"ghost": 1, "status": "done", "artifacts[]": "a", "summary": 3} {
		if _, err := phases.BuildKind.Expect(path, value); err == nil {
			t.Errorf("%s = %v is taken", path, value)
		}
	}
}
