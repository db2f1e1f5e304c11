package generator_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/spec"
)

func ExampleGenerate() {
	s, err := spec.Parse("report/envgen.yaml", []byte(`
envgen: 1
contract: report
version: 0.1.0
kinds:
  build:
    fields:
      summary: string
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	output, err := generator.Generate(s, generator.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(output.Dir, slices.Sorted(maps.Keys(output.Files)))
	// Output: report [codec.gen.go description.gen.go kinds.gen.go migrate.gen.go prompt/build.md schema/build.schema.json types.gen.go]
}
