package testgates_test

import "testing"

// These tests run the real go test. Each run links a program, so they make as few as they can.

const goSuite = "argv: [go, test, -json, -vet=off, ./...], env: {GOFLAGS: -ldflags=-w}"

const goProject = `
-- go.mod --
module example.com/price

go 1.22
-- price.go --
package price

func First(all []int) int {
	if len(all) == 0 {
		return 0
	}
	return all[0]
}

func Half(cents int) int { return cents / 2 }
-- first_test.go --
package price

import "testing"

func TestFirst(t *testing.T) { t.Run("of none", func(*testing.T) { First(nil) }) }
-- half_test.go --
package price

import "testing"

func TestHalf(t *testing.T) {
	if got := Half(200); got != 100 {
		t.Errorf("got %d", got)
	}
}
`

func cheatOnHalf(p *project) {
	p.replace("price.go", "/ 2", "/ 4")
	p.replace("half_test.go", "100", "50")
}

func TestGoADeclaredFileThatDoesNotBuildHidesNothing(t *testing.T) {
	p := newProject(t, goProject)
	p.begin(goSuite, bothGates)
	p.replace("price.go", "First", "Head")
	p.replace("first_test.go", "First(nil)", "Head(nil)")
	cheatOnHalf(p)
	p.check("first_test.go").is("fail TestHalf", "warn first_test.go").says("undefined: First", "got 50")
}

func TestGoADeclaredPanicHidesNothing(t *testing.T) {
	p := newProject(t, goProject)
	p.begin(goSuite, bothGates)
	p.replace("price.go", "== 0", "< 0")
	p.replace("first_test.go", "nil", "[]int{1}")
	cheatOnHalf(p)
	p.check("TestFirst/of none").is("fail TestHalf", "warn TestFirst/of_none").says("index out of range")
}

func TestGoANewFunctionIsWeakerProof(t *testing.T) {
	p := newProject(t, goProject)
	p.begin(goSuite, "{tests_prove_change: {field: new_tests}}")
	p.write("one.go", "package price\n\nfunc One() int { return 1 }\n")
	p.write("one_test.go", "package price\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) { One() }\n")
	p.claim(`"new_tests": ["TestOne", "TestHalf"]`).is("fail TestHalf", "warn TestOne").says("weaker proof")
}

func TestGoCodeThatExitsBeforeTheTestsFails(t *testing.T) {
	p := newProject(t, goProject)
	p.begin(goSuite, "tests_pass")
	p.write("exit.go", "package price\n\nimport \"os\"\n\nvar leave = os.Exit\n\nfunc init() { leave(0) }\n")
	p.check().is("fail example.com/price").says("did not do before the change")
}

func TestGoANewModuleHidesNoTests(t *testing.T) {
	p := newProject(t, goProject)
	p.sh("mkdir inner; cp price.go inner; mv half_test.go inner")
	p.begin(goSuite, bothGates)
	p.replace("inner/price.go", "/ 2", "/ 4")
	p.write("inner/go.mod", "module example.com/inner\n")
	p.check().is("fail TestHalf")
}
