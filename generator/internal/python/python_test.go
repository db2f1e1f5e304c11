package python_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/pythontest"
	"github.com/envgen/envgen/spec"
)

var update = flag.Bool("update", false, "refresh the golden files")

const root = "../../../"

// specs has the path of each spec that the tests generate, by the name of its package.
var specs = map[string]string{
	"phases":   root + "gen/phases/envgen.yaml",
	"workflow": root + "gen/workflow/envgen.yaml",
	"tour":     root + "testdata/golden/tour/envgen.yaml",
	"features": root + "testdata/golden/features/envgen.yaml",
	"hostile":  root + "testdata/golden/hostile/envgen.yaml",
	"shapes":   root + "testdata/types/envgen.yaml",
	"outdated": root + "generator/testdata/outdated.yaml",
	"traps":    "testdata/traps.yaml",
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func generate(t *testing.T, s *spec.Spec, name, dir string) *generator.Output {
	t.Helper()
	s.Targets = []spec.Target{{Name: "python", Out: ".", Package: name}}
	output, err := generator.Generate(s, generator.Options{Out: dir})
	must(t, err)
	return output
}

func load(t *testing.T, name string) *spec.Spec {
	t.Helper()
	s, err := spec.Load(specs[name])
	must(t, err)
	return s
}

// The runtime, the schemas and the prompts have tests of their own, so most are left out here.
func TestGolden(t *testing.T) {
	for name := range specs {
		files := generate(t, load(t, name), name, t.TempDir()).Files
		compared := []string{"src/" + name + "/models.py"}
		if name == "traps" {
			compared = append(compared, "pyproject.toml", "src/traps/__init__.py", "src/traps/kinds.py")
		}
		for _, file := range compared {
			golden := filepath.Join("testdata", "golden", name, path.Base(file)+".txt")
			if strings.HasSuffix(file, ".py") {
				golden = strings.TrimSuffix(golden, ".txt")
			}
			if *update {
				must(t, errors.Join(os.MkdirAll(filepath.Dir(golden), 0o777), os.WriteFile(golden, files[file], 0o666)))
			}
			want, _ := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), string(files[file])); diff != "" {
				t.Errorf("%s differs; run with -update if this is meant:\n%s", golden, diff)
			}
		}
	}
}

// TestInPython runs testdata/test_*.py on the generated packages.
func TestInPython(t *testing.T) {
	pythontest.Program(t, "python")
	dir := filepath.Join(t.TempDir(), "mon projet é")
	var folders []string
	for name := range specs {
		_, err := generate(t, load(t, name), name, filepath.Join(dir, name)).Write(t.Context())
		must(t, err)
		folders = append(folders, filepath.Join(dir, name, "src"))
	}
	program := filepath.Join(dir, "envgen")
	run := func(dir string, argv ...string) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, output)
		}
	}
	run(root, "go", "build", "-ldflags=-s -w", "-o", program, "./cmd/envgen")

	migrated := filepath.Join(dir, "migrated")
	must(t, os.CopyFS(migrated, os.DirFS("testdata/migrated")))
	run(migrated, program, "release", "--spec", "first.yaml")
	run(migrated, program, "release")
	run(migrated, program, "generate")
	folders = append(folders, filepath.Join(migrated, "python", "src"))

	t.Setenv("ENVGEN", program)
	t.Setenv("PYTHONPATH", strings.Join(folders, string(os.PathListSeparator)))
	pythontest.Run(t, "testdata", nil, "python", "-B", "-m", "unittest")
}

// pydantic takes what a model inherits under a field's name for the field's default.
func TestNoInheritedNameMakesAFieldOptional(t *testing.T) {
	pythontest.Program(t, "python")
	const list = `import pydantic
print(*{name for name in dir(pydantic.BaseModel) + dir(type(pydantic.BaseModel)) if name[0] != "_"})`
	names := strings.Fields(string(pythontest.Run(t, ".", nil, "python", "-W", "ignore", "-c", list)))
	source := "envgen: 1\ncontract: c\nversion: 1.0.0\nkinds:\n  k:\n    fields:\n"
	for _, name := range names {
		source += "      " + name + ": {type: int, go_name: " + strings.ToUpper(name) + "}\n"
	}
	s, err := spec.Parse("envgen.yaml", []byte(source))
	must(t, err)
	dir := t.TempDir()
	_, err = generate(t, s, "probe", dir).Write(t.Context())
	must(t, err)
	const count = "import probe; print(sum(field.is_required() for field in probe.K.model_fields.values()))"
	printed := pythontest.Run(t, filepath.Join(dir, "src"), nil, "python", "-B", "-W", "error", "-c", count)
	if got := strings.TrimSpace(string(printed)); got != fmt.Sprint(len(names)) || !slices.Contains(names, "register") {
		t.Errorf("%s of these fields are required: %s", got, names)
	}
}

func TestTheWheelHasTheListing(t *testing.T) {
	pythontest.Program(t, "python")
	for license, want := range map[string]string{"MIT OR Apache-2.0": "MIT OR Apache-2.0", "UNLICENSED": "LicenseRef-Proprietary"} {
		s, err := spec.Parse("envgen.yaml", []byte("envgen: 1\ncontract: c\nversion: 1.0.0\ntypes: {T: int}\ndoc: Not this.\n"+
			"repository: https://example.com/c\nlicense: "+license+"\ntargets: {python: {out: ., description: Says \"hi\".}}"))
		must(t, err)
		output, err := generator.Generate(s, generator.Options{Out: t.TempDir()})
		must(t, err)
		_, err = output.Write(t.Context())
		must(t, err)
		const build = `import zipfile, flit_core.buildapi as api
print(zipfile.ZipFile(api.build_wheel(".")).read("c-1.0.0.dist-info/METADATA").decode())`
		metadata := string(pythontest.Run(t, output.Dir, nil, "python", "-B", "-c", build))
		for _, line := range []string{`Summary: Says "hi".`, "License-Expression: " + want, "Project-URL: Repository, https://example.com/c"} {
			if !strings.Contains(metadata, line) {
				t.Errorf("the wheel lacks %s:\n%s", line, metadata)
			}
		}
	}
}

func TestRenamedPackageLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	_, err := generate(t, load(t, "tour"), "before", dir).Write(t.Context())
	must(t, err)
	mine := filepath.Join(dir, "src", "before", "mine.py")
	must(t, os.WriteFile(mine, []byte("print()\n"), 0o666))
	_, err = generate(t, load(t, "phases"), "after", dir).Write(t.Context())
	must(t, err)
	top, _ := filepath.Glob(filepath.Join(dir, "src", "before", "*.*"))
	below, _ := filepath.Glob(filepath.Join(dir, "src", "before", "*", "*"))
	if left := append(top, below...); !cmp.Equal(left, []string{mine}) {
		t.Errorf("left behind: %v", left)
	}
}

func TestNamesThatCannotBeAreRefused(t *testing.T) {
	for _, c := range []struct{ contract, types, want string }{
		{"class", "{}", `"class" cannot name a Python package`},
		{"c", "{KINDS: string}", "the Python name KINDS is needed by both"},
	} {
		s, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, "{envgen: 1, contract: %s, version: 1.0.0, kinds: {k: {fields: {a: int}}}, types: %s}", c.contract, c.types))
		must(t, err)
		if _, err := generator.Generate(s, generator.Options{Targets: []string{"python"}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
