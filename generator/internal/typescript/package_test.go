package typescript_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/generator/internal/typescript"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/spec"
)

func tsc(t *testing.T, dir string, args ...string) {
	t.Helper()
	compiler := filepath.Join(nodetest.Dir(t), "node_modules", "typescript", "bin", "tsc")
	nodetest.Run(t, dir, nil, "node", append([]string{compiler, "--strict", "--target", "es2022", "--lib", "es2022", "--module", "nodenext"}, args...)...)
}

func TestPackedAndInstalled(t *testing.T) {
	nodetest.Dir(t)
	dir := filepath.Join(t.TempDir(), "mon projet é")
	generate(t, load(t, root+"gen/workflow/envgen.yaml"), "@acme/workflow", filepath.Join(dir, "workflow"))
	generate(t, load(t, "testdata/odd.yaml"), "", filepath.Join(dir, "odd"))
	project := filepath.Join(dir, "project")
	writeFile(t, filepath.Join(project, "package.json"), []byte(`{"type": "module"}`))
	writeFile(t, filepath.Join(project, "consumer.ts"), readFile(t, "testdata/consumer.ts"))
	npm := func(args ...string) {
		nodetest.Run(t, project, nil, "npm", append(args, "--offline", "--cache", filepath.Join(dir, "cache"))...)
	}
	npm("pack", "../workflow", "../odd")
	npm("install", "--no-audit", "acme-workflow-1.0.0.tgz", "odd-0.1.0.tgz")
	tsc(t, project, "--exactOptionalPropertyTypes", "consumer.ts")
	nodetest.Run(t, project, nil, "node", "consumer.js")

	title := nodetest.Run(t, project, nil, "node", "--print", `require("@acme/workflow/schema/turn.schema.json").title`)
	if string(bytes.TrimSpace(title)) != "turn" {
		t.Errorf("the schema's title is %q", title)
	}
}

// The example is the one value at hand that has every field and that the parser would return.
func TestTypesOfRandomSpecsFitTheirExamples(t *testing.T) {
	nodetest.Dir(t)
	dir := t.TempDir()
	var program strings.Builder
	for seed := range effort.Rounds(*seeds) {
		s := spectest.SpecOrImporter(t, seed)
		generate(t, s, "", filepath.Join(dir, fmt.Sprint(seed)))
		fmt.Fprintf(&program, "import * as p%d from \"./%[1]d/index.js\";\n", seed)
		for _, kind := range s.Kinds {
			decoded := call{kind: kind, Method: "decode", Text: kind.Example.String()}.inGo()
			fmt.Fprintf(&program, "void (%s satisfies p%d.%s);\n", decoded.Value, seed, kind.Type.Resolve().GoName)
		}
	}
	writeFile(t, filepath.Join(dir, "program.mts"), []byte(program.String()))
	tsc(t, dir, "--noEmit", "program.mts")
}

func TestEveryFileIsMarked(t *testing.T) {
	files, err := typescript.Generate(load(t, "testdata/odd.yaml"), spec.Target{})
	if err != nil || files["index.js"] == nil {
		t.Fatalf("got %d files, %v", len(files), err)
	}
	for name, content := range files {
		if !bytes.Contains(content[:min(len(content), 300)], []byte(schema.Mark)) {
			t.Errorf("%s has no mark", name)
		}
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	if _, err := typescript.Generate(load(t, "testdata/odd.yaml"), spec.Target{Package: "My Package"}); err == nil || !strings.Contains(err.Error(), `"My Package"`) {
		t.Errorf("got %v", err)
	}
	s, err := spec.Parse("clash.yaml", []byte("envgen: 1\ncontract: c\nversion: 1.0.0\nkinds: {k: {fields: {a: ReadableVersion}}}\ntypes: {ReadableVersion: {enum: [a, b]}}"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := typescript.Generate(s, spec.Target{}); err == nil || !strings.Contains(err.Error(), "isReadableVersion") {
		t.Errorf("got %v", err)
	}
}
