package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/bytedance/sonic"
	goccy "github.com/goccy/go-json"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/envelope"
)

func document(b *testing.B, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		b.Fatal(err)
	}
	return data
}

func BenchmarkDecode(b *testing.B) {
	compareDecoders[plainBuild](b, "build", phases.BuildKind)
	compareDecoders[plainTurn](b, "workflow", workflow.TurnKind)
	compareDecoders[plainReview](b, "review", phases.ReviewKind)
}

func compareDecoders[Plain, T any](b *testing.B, name string, kind *envelope.Kind[T]) {
	b.Run(name, func(b *testing.B) {
		data := document(b, name)
		source, err := jsonschema.UnmarshalJSON(strings.NewReader(kind.Schema()))
		compiler := jsonschema.NewCompiler()
		if err := errors.Join(err, compiler.AddResource("kind.json", source)); err != nil {
			b.Fatal(err)
		}
		schema := compiler.MustCompile("kind.json")
		compare(b,
			contender{"envgen, validating", func() error { _, err := kind.Decode(data); return err }},
			contender{"goccy/go-json", func() error { return goccy.Unmarshal(data, new(Plain)) }},
			contender{"bytedance/sonic", func() error { return sonic.Unmarshal(data, new(Plain)) }},
			contender{"encoding/json", func() error { return json.Unmarshal(data, new(Plain)) }},
			contender{"encoding/json and santhosh-tekuri/jsonschema", func() error {
				value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
				return errors.Join(err, schema.Validate(value), json.Unmarshal(data, new(Plain)))
			}},
		)
	})
}

// prose has the marks that make a scanner stop and look: brackets, braces, tags and fences.
const prose = "I read `src/export/csv.ts` and the tests beside it. The header row is built from the first record, so a " +
	"column that only later records have is left out; the \"total\" column is one of those. The route /exports/{id} " +
	"streams the file, as [the guide](docs/export.md) says, and an empty export has no test at all. I ran the suite " +
	"twice to rule out a flake:\n\n```sh\nnpm test -- export\n```\n\nBoth runs passed in <2 s. The rest of the change " +
	"reads well, and I have nothing to add on naming or structure.\n\n"

func BenchmarkParse(b *testing.B) {
	reply := strings.Repeat(prose, 20_000/len(prose)+1) + "```json\n" + string(document(b, "workflow")) + "\n```\n"
	compare(b,
		contender{"strings.LastIndex and encoding/json", func() error {
			block := reply[strings.LastIndex(reply, "```json")+len("```json"):]
			return json.Unmarshal([]byte(block[:strings.LastIndex(block, "```")]), new(plainTurn))
		}},
		contender{"envgen Parse", func() error { _, err := workflow.ParseTurn(reply); return err }},
	)
}

// BenchmarkParseFloods shows that time grows linearly on replies that are made to be slow.
func BenchmarkParseFloods(b *testing.B) {
	for name, unit := range map[string]string{"braces": "{", "quotes": `"`, "backticks": "`", "think": "<think>", "objects": `{"a":1} `} {
		b.Run(name, func(b *testing.B) {
			flood := func(size int) func() error {
				reply := strings.Repeat(unit, size/len(unit))
				return func() error {
					if _, err := phases.ParseBuild(reply); err == nil {
						return errors.New("the flood was accepted")
					}
					return nil
				}
			}
			compare(b, contender{"1 MB", flood(1e6)}, contender{"10 MB", flood(1e7)})
		})
	}
}
