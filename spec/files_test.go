package spec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

type files map[string]string

// enter writes the files into a new folder, and makes that the working one.
func (f files) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range f {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func (f files) load(t *testing.T, name string) *spec.Spec {
	t.Helper()
	f.enter(t)
	s, err := spec.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func meaningOf(s *spec.Spec) string {
	text, _ := json.MarshalIndent(s.Contract, "", " ")
	return string(text)
}

var team = files{
	"team/envgen.yaml": header + "include: ['**/*.yaml', parts/b.json]\nimports: {common: ../common}\n",
	"team/parts/a.yaml": "x-mine: 1\nkinds:\n  review:\n    fields:\n      findings: common.Finding[] = []\n" +
		"      mine?: Mine\n      last?: common.report\n",
	"team/parts/b.json":               "\ufeff{\"types\": {\"Mine\": {\"extends\": \"common.Finding\", \"fields\": {\"by\": \"string\"}}}}",
	"team/python/src/c/contract.yaml": header,
	"team/parts/.#a.yaml":             "an editor's lock",
	"team/releases/1.0.0/envgen.yaml": header,
	"common/envgen.yml": "envgen: 1\r\ncontract: common\r\nversion: 2.1.0\r\nunknown_fields: reject\r\nimports: {base: ../base.yaml}\r\n" +
		"kinds: {report: {fields: {stamp: version}}}\r\ntypes:\r\n  Unused: int\r\n  Finding:\r\n" +
		"    fields: {at: base.Line, level: 'enum(note, blocking) = \"note\"', 'why?': string}\r\n" +
		"    rules: {explains: {when: level == blocking, require: why is present}}\r\n",
	"base.yaml": header + "types: {Line: int(1..)}",
}

func TestAContractInSeveralFilesWithImports(t *testing.T) {
	s := team.load(t, "team/envgen.yaml")
	var names []string
	for _, declared := range s.Types {
		names = append(names, declared.GoName)
	}
	if got, want := strings.Join(names, " "), "Review Mine CommonReport CommonFinding CommonFindingLevel CommonBaseLine"; got != want {
		t.Errorf("the types are %s, want %s", got, want)
	}
	want := "team/envgen.yaml common/envgen.yml base.yaml team/parts/a.yaml team/parts/b.json"
	if got := filepath.ToSlash(strings.Join(s.Files, " ")); got != want {
		t.Errorf("the files are %s, want %s", got, want)
	}
	if got := s.Position(s.Kinds[0]).String(); got != filepath.FromSlash("team/parts/a.yaml:3:3") {
		t.Errorf("the kind is at %s", got)
	}
	kind := envelope.FromShape(s.Kinds[0], "")
	for document, valid := range map[string]bool{
		`{"findings": [{"at": 1}], "other": 1}`:              true,
		`{"findings": [{"at": 0}]}`:                          false,
		`{"findings": [{"at": 1, "other": 1}]}`:              false,
		`{"findings": [{"at": 1, "level": "blocking"}]}`:     false,
		`{"mine": {"at": 1, "by": "me"}}`:                    true,
		`{"mine": {"at": 1, "by": "", "level": "blocking"}}`: false,
		`{"last": {"stamp": "2.3.0"}}`:                       true,
		`{"last": {"stamp": "1.0.0"}}`:                       false,
		`{"last": {"stamp": "3.0.0"}}`:                       false,
	} {
		if _, err := kind.Decode([]byte(document)); (err == nil) != valid {
			t.Errorf("%s: got %v", document, err)
		}
	}
}

func TestABundleMeansWhatItsFilesDid(t *testing.T) {
	s := team.load(t, "team/envgen.yaml")
	files{
		"frozen.yaml": string(s.Bundle()),
		"user.yaml":   header + "imports: {team: frozen.yaml}\nkinds: {k: {fields: {a: team.Mine}}}",
	}.enter(t)
	frozen, err := spec.Load("frozen.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(meaningOf(s), meaningOf(frozen)); diff != "" {
		t.Error(diff)
	}
	if string(frozen.Bundle()) != string(s.Bundle()) || len(frozen.Files) != 1 || frozen.Globs != nil {
		t.Errorf("the bundle was read from %v and %v, and bundles as\n%s", frozen.Files, frozen.Globs, frozen.Bundle())
	}
	user, err := spec.Load("user.yaml")
	if err != nil {
		t.Fatal(err)
	}
	again, err := spec.Parse("nested.yaml", user.Bundle())
	if err != nil || meaningOf(again) != meaningOf(user) {
		t.Errorf("a bundle in a bundle reads differently: %v", err)
	}
}

func TestMistakesNameTheirOwnFile(t *testing.T) {
	const kind = "kinds: {k: {fields: {a: int}}}\n"
	common := header + "kinds: {report: {fields: {a: int}}}\ntypes: {Finding: {fields: {a: int}}}"
	for _, c := range []struct {
		spec  string
		other string
		// want is how the only mistake starts, and then what else it says.
		want []string
	}{
		{"include: [o.yaml]", "types:\n  T: strng", []string{"o.yaml:2:6:", "T: strng"}},
		{"include: [o.yaml]\n" + kind, kind, []string{"o.yaml:1:9: the kind k is defined twice", "envgen.yaml:5:9"}},
		{"include: [o.yaml]\ntypes: {AB: int}", "types: {a_b: int}", []string{"envgen.yaml:5:9:", "o.yaml:1:9"}},
		{"include: [o.yaml]\ntypes: {A: B}", "types: {B: [", []string{"o.yaml:"}},
		{"include: [o.yaml]", kind + "base: {}", []string{"o.yaml:2:1:", "only kinds and types"}},
		{"include: [o.yaml]", "[a]", []string{"o.yaml:1:1:", "must be a mapping"}},
		{"include: [o.yaml]", common, []string{"envgen.yaml:4:11:", "under imports"}},
		{"include: [none.yaml]", "", []string{"envgen.yaml:4:11: there is no file none.yaml"}},
		{"include: [kinds/*.yaml]", "", []string{"envgen.yaml:4:11:", "matches no file"}},
		{"include: [/etc/o.yaml]", "", []string{"envgen.yaml:4:11:", "from the spec's folder"}},
		{"imports: {o: none}\ntypes: {A: o.B}", "", []string{"envgen.yaml:4:14: there is no spec"}},
		{"imports: {o: 'https://example.com/c'}\n" + kind, "", []string{"envgen.yaml:4:14:", "envgen get"}},
		{"imports: {o: o.yaml, p: o.yaml}\ntypes: {A: o.T, B: p.T}", header + "types: {T: strng}", []string{"o.yaml:4:12:"}},
		{"imports: {o: o.yaml}\n" + kind, header + "imports: {e: .}\n" + kind, []string{"o.yaml:4:14:", "envgen.yaml > o.yaml > envgen.yaml"}},
		{"imports: {o: o.yaml}\ntypes: {A: o.Findings}", common, []string{"envgen.yaml:5:12:", "o.Finding"}},
		{"imports: {o: o.yaml}\ntypes: {A: Finding}", common, []string{"envgen.yaml:5:12:", "did you mean o.Finding?"}},
		{"imports: {o: o.yaml}\ntypes: {OFinding: o.Finding}", common, []string{"envgen.yaml:5:9:", "the import o"}},
		{"imports: {o: o.yaml}\nkinds: {k: {extends: o.report}}", common, []string{"envgen.yaml:5:22:", "gates"}},
		{"imports: {o: {spec: o.yaml, go_package: 'a b'}}\n" + kind, common, []string{"envgen.yaml:4:41:"}},
		{"types: {A: common.Finding}", "", []string{"envgen.yaml:4:12:", "under imports"}},
		{"types: {A: {extends: [B, C]}, B: {fields: {}}}", "", []string{"envgen.yaml:4:22:", "one parent"}},
		{"kinds: {k: {fields: {a: {type: int, colour: red}}}}", "", []string{"envgen.yaml:4:37:", "its keys are type,", "deprecated"}},
	} {
		files{"envgen.yaml": header + c.spec, "o.yaml": c.other}.enter(t)
		_, err := spec.Load("envgen.yaml")
		list, _ := errors.AsType[spec.Diagnostics](err)
		if len(list) != 1 || !strings.HasPrefix(err.Error(), c.want[0]) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", c.spec, err)
			continue
		}
		for _, want := range c.want[1:] {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: the error does not say %q:\n%v", c.spec, want, err)
			}
		}
	}
}

func TestParseReadsNoFile(t *testing.T) {
	team.enter(t)
	if _, err := spec.Parse("team/envgen.yaml", []byte(team["team/envgen.yaml"])); err == nil || !strings.Contains(err.Error(), "must be whole") {
		t.Errorf("got %v", err)
	}
}

func TestImportsThatDoubleAtEachStepAreRefused(t *testing.T) {
	ladder := files{"0.yaml": header + "types: {T: {fields: {}}}"}
	for i := 1; i < 30; i++ {
		ladder[fmt.Sprintf("%d.yaml", i)] = header + fmt.Sprintf("imports: {a: %d.yaml, b: %[1]d.yaml}\n", i-1) +
			"types: {T: {fields: {a: a.T, b: b.T}}}"
	}
	ladder.enter(t)
	if _, err := spec.Load("29.yaml"); err == nil || !strings.Contains(err.Error(), "more than 10000") {
		t.Errorf("got %.300v", err)
	}
}
