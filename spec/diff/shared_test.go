package diff_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

func TestWhatAContractSharesAndImports(t *testing.T) {
	const header = "envgen: 1\ncontract: c\nversion: 1.0.0\n"
	dir := t.TempDir()
	err := errors.Join(
		os.Mkdir(filepath.Join(dir, "common"), 0o777),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module app\n"), 0o666),
		os.WriteFile(filepath.Join(dir, "common", "envgen.yaml"), []byte(header+"types: {T: {fields: {a: int}}}"), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	load := func(text string) *spec.Spec {
		name := filepath.Join(dir, "envgen.yaml")
		if err := os.WriteFile(name, []byte(header+text), 0o666); err != nil {
			t.Fatal(err)
		}
		s, err := spec.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	const usesCommon = "\nkinds: {k: {fields: {t: common.T}}}"
	for _, c := range []struct {
		before, after string
		bump          diff.Bump
		says          string
	}{
		{"types: {T: {fields: {a: int}}}", "types: {T: {fields: {a: int(1..)}}}", diff.Major, "T: a "},
		{"types: {T: {fields: {a: int}}}", "types: {T: {fields: {a: int, 'b?': int}}}", diff.Minor, "T: b "},
		{"types: {T: string}", "types: {T: string(..3)}", diff.Major, "T "},
		{"types: {T: int}", "types: {T: int -- A count.}", diff.Patch, "T "},
		{"types: {T: int}", "types: {T: int, U: int}", diff.Minor, "The type U is new"},
		{"types: {T: int, U: int}", "types: {T: int}", diff.Major, "U goes away"},
		{"types: {T: int}", "types: {T: int}\nlicense: MIT", diff.Patch, "license"},
		{"imports: {common: common}" + usesCommon, "imports: {common: {spec: common, go_package: app/common}}" + usesCommon, diff.None, ""},
		{"imports: {common: common}" + usesCommon, "imports: {common: {spec: common, go_package: other}}" + usesCommon, diff.Major, "from other"},
	} {
		frozen, err := spec.Parse("frozen.yaml", load(c.before).Bundle())
		if err != nil {
			t.Fatal(err)
		}
		report := diff.Compare(frozen, load(c.after), diff.Options{})
		saysIt := len(report.Changes) == 0 || len(report.Changes) == 1 && strings.Contains(report.Changes[0].Message, c.says)
		if report.Bump != c.bump || !saysIt {
			t.Errorf("%s to %s: got %v", c.before, c.after, report.Changes)
		}
	}
}
