package pkgname_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/contract/pkgname"
)

func TestPython(t *testing.T) {
	for _, c := range []struct{ contract, chosen, want string }{
		{"phases", "", "phases"}, {"My-Contract.v2", "", "my_contract_v2"}, {"class", "acme", "acme"},
		{"class", "", ""}, {"2fa", "", ""}, {"c", "a-b", ""}, {"c", "../up", ""},
	} {
		if got, err := pkgname.Python(c.contract, c.chosen); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestWarning(t *testing.T) {
	for _, c := range []struct{ target, contract, chosen, want string }{
		{"ts", "events", "", "{package: events-contract}"}, {"ts", "Stream", "", "Node's own"}, {"ts", "c", "fs", "Node's own"},
		{"python", "queue", "", "{package: queue_contract}"}, {"python", "c", "json", "standard library"}, {"python", "envgen", "", "works with"},
		{"ts", "events", "@acme/events", ""}, {"ts", "test", "", ""}, {"python", "events", "", ""}, {"python", "queue", "jobs", ""}, {"go", "os", "", ""},
	} {
		if got := pkgname.Warning(c.target, c.contract, c.chosen); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestVersions(t *testing.T) {
	for _, c := range []struct{ version, python, npm string }{
		{"v1.2.3", "1.2.3", "1.2.3"},
		{"1.2.3-rc.1", "1.2.3rc1", "1.2.3-rc.1"},
		{"1.2.3-beta2", "1.2.3b2", "1.2.3-beta2"},
		{"1.2.3-next.X", "1.2.3.dev0+next.x", "1.2.3-next.X"},
		{"1.2.3+build.7", "1.2.3+build.7", "1.2.3"},
		{"v1.2.3-dirty", "1.2.3+dirty", "1.2.3-dirty"},
		{"v1.2.3-4-g0abc123-dirty", "1.2.3.post4+g0abc123.dirty", "1.2.3-4-g0abc123-dirty"},
		{"0123456", "0.0.0+0123456", "0.0.0-dev-0123456"},
		{"ci", "0.0.0+ci", "0.0.0-dev-ci"},
	} {
		if python, npm := pkgname.PythonVersion(c.version), pkgname.NPMVersion(c.version); python != c.python || npm != c.npm {
			t.Errorf("%+v: got %s and %s", c, python, npm)
		}
	}
}
