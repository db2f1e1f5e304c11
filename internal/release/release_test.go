package release_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestBundledReleases opens each bundled contract's releases whole, which also shows that folders
// written by an earlier envgen stay readable.
func TestBundledReleases(t *testing.T) {
	for _, name := range []string{"code", "dispatch", "phases", "workflow"} {
		t.Run(name, func(t *testing.T) {
			current, err := spec.Load(filepath.Join("..", "..", "gen", name, "envgen.yaml"))
			check(t, err)
			folder, err := release.Open(current)
			check(t, err)
			if faults, err := folder.Verify(); faults != nil || err != nil {
				t.Fatal(faults, err)
			}
			newest, err := release.Newest(current)
			check(t, err)
			if report := diff.Compare(newest, current, diff.Options{}); !report.Covered {
				t.Errorf("the spec has changed, and needs version %s", report.LeastVersion)
			}
			for _, entry := range folder.Versions {
				openWhole(t, folder, entry.Version, current)
			}
		})
	}
}

func openWhole(t *testing.T, folder *release.Folder, version string, current *spec.Spec) {
	released, err := folder.Load(version)
	check(t, err)
	files, err := folder.Read(version)
	check(t, err)
	history, err := release.HistoryFrom(current, version)
	check(t, err)
	log, err := os.ReadFile(folder.Path(release.ChangelogFile))
	if !strings.Contains(string(log), "## "+version) {
		t.Errorf("the changelog lacks %s: %v", version, err)
	}
	for _, kind := range released.Kinds {
		schema, err := jsonschema.NewCompiler().Compile(folder.Path(version, "schema", kind.Name+".schema.json"))
		check(t, err)
		var example any
		check(t, json.Unmarshal([]byte(kind.Example.String()), &example))
		check(t, schema.Validate(example))
		if !strings.Contains(schema.ID, version) || !strings.Contains(string(files["docs/"+released.Name+".md"]), kind.Name) {
			t.Errorf("%s has the $id %q, or is not in the docs", kind.Name, schema.ID)
		}
		_, err = history.Document(kind.Name, []byte(kind.Example.String()), migrate.From(version))
		check(t, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	write := func(name, text string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666) }
	}
	remove := func(name string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, name)) }
	}
	for want, damage := range map[string]func(dir string) error{
		"":                           write("1.0.0/.DS_Store", "x"),
		"notes.md was added":         write("1.0.0/notes.md", "x"),
		"SHA256SUMS is not the one":  write("1.0.0/SHA256SUMS", ""),
		"SHA256SUMS was deleted":     remove("1.0.0/SHA256SUMS"),
		"1.0.0 is missing":           remove("1.0.0"),
		"latest is missing":          remove("latest"),
		"index.json does not list":   remove("index.json"),
		"index.json is damaged":      write("index.json", "<<<<<<<"),
		"upgrade envgen":             write("index.json", `{"format": 2, "versions": {}}`),
		`the releases of "other"`:    write("index.json", `{"format": 1, "contract": "other"}`),
		`"../x" is out of order or `: write("index.json", `{"format": 1, "contract": "phases", "versions": [{"version": "../x"}]}`),
	} {
		dir := t.TempDir()
		check(t, os.CopyFS(filepath.Join(dir, "releases"), os.DirFS("../../gen/phases/releases")))
		s, err := spec.Load("../../gen/phases/envgen.yaml")
		check(t, err)
		s.Path = filepath.Join(dir, "envgen.yaml")
		check(t, damage(release.Dir(s)))
		faults, err := release.Verify(s)
		for _, fault := range faults {
			err = errors.Join(err, errors.New(fault.String()))
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
