package testreport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// event is a line of go test -json.
type event struct {
	Action, Package, Test, Output string
	// ImportPath names the package of a build's output, and FailedBuild refers to it.
	ImportPath, FailedBuild string
}

// goPackage is one run of one package's tests.
type goPackage struct {
	output excerpt
	// running has the output of the tests that have begun and not ended.
	running map[string]*excerpt
	// failed has the indexes of the tests that failed.
	failed []int
	// concluded says that the test program printed its own last line.
	ranTests, concluded bool
}

type goReader struct {
	report   *Report
	packages map[string]*goPackage
	builds   map[string]*excerpt
	// ended finds a test that runs a second time.
	ended map[string]int
	// held is the memory taken by what has begun and not ended.
	held       int
	seen, torn bool
}

const (
	maxHeld = 64 << 20
	// entrySize is about what an entry of a map of excerpts takes while it is empty.
	entrySize = 128
)

func newGoReader(report *Report) *goReader {
	return &goReader{report: report, packages: map[string]*goPackage{}, builds: map[string]*excerpt{}, ended: map[string]int{}}
}

// IsGoEvent reports whether a line looks like one of go test -json, whole or torn. Progress dots or a
// logger's prefix may come first, but in another format's line such JSON is a test's name or output.
func IsGoEvent(line []byte) bool {
	start := bytes.Index(line, []byte(`{"`))
	if start < 0 || !bytes.Contains(line[start:], []byte(`"Action":`)) && !bytes.HasPrefix(line, []byte(`{"Time":"`)) {
		return false
	}
	before := bytes.TrimLeft(line[:start], " ")
	begins := func(word string) bool { return bytes.HasPrefix(before, []byte(word)) }
	return !bytes.ContainsAny(before, "<") && !slices.ContainsFunc([]string{"ok ", "not ok ", "#", "test "}, begins)
}

func (g *goReader) read(line []byte) error {
	var e event
	g.torn = json.Unmarshal(line[bytes.Index(line, []byte(`{"`)):], &e) != nil
	// Other programs log JSON with an action too.
	isForeign := !g.seen && e.Package == "" && e.Test == "" && e.ImportPath == ""
	if g.torn || isForeign {
		return nil
	}
	switch e.Action {
	case "build-output":
		g.write(g.open(g.builds, e.ImportPath), e.Output)
	case "start", "run", "output", "pass", "fail", "skip":
		g.seen = true
		if err := g.record(e); err != nil {
			return err
		}
	}
	if g.held > maxHeld {
		return fmt.Errorf("%w: the tests that run at one time have over %d MiB of names and output", ErrTooLarge, maxHeld>>20)
	}
	return nil
}

func (g *goReader) open(outputs map[string]*excerpt, name string) *excerpt {
	if outputs[name] == nil {
		outputs[name] = &excerpt{}
		g.held += len(name) + entrySize
	}
	return outputs[name]
}

func (g *goReader) write(to *excerpt, text string) {
	g.held -= to.size()
	to.add(text)
	g.held += to.size()
}

func (g *goReader) record(e event) error {
	pkg := g.packages[e.Package]
	if pkg == nil {
		pkg = &goPackage{running: map[string]*excerpt{}}
		g.packages[e.Package] = pkg
		g.held += len(e.Package) + 2*entrySize
	}
	switch {
	case e.Action == "start":
	case e.Action == "run":
		pkg.ranTests = true
		g.open(pkg.running, e.Test)
	case e.Action == "output":
		g.output(pkg, e)
	case e.Test != "":
		return g.endTest(e.Package, e.Test, map[string]Outcome{"pass": Passed, "fail": Failed, "skip": Skipped}[e.Action])
	default:
		return g.endPackage(e)
	}
	return nil
}

func (g *goReader) output(pkg *goPackage, e event) {
	text := strings.TrimSpace(e.Output)
	for _, frame := range []string{"=== ", "--- PASS", "--- FAIL", "--- SKIP"} {
		if strings.HasPrefix(text, frame) {
			return
		}
	}
	// With -cover, a package that has no tests gets a line of its own kind, and passes.
	hasNoTests := strings.Contains(text, "[no test") || strings.HasPrefix(e.Output, "\t"+e.Package+"\t")
	pkg.concluded = pkg.concluded || text == "PASS" || hasNoTests
	g.write(cmp.Or(pkg.running[e.Test], &pkg.output), strings.TrimPrefix(e.Output, "    "))
}

func (g *goReader) endTest(scope, name string, outcome Outcome) error {
	pkg := g.packages[scope]
	pkg.ranTests = true
	output := g.open(pkg.running, name)
	delete(pkg.running, name)
	g.held -= len(name) + entrySize + output.size()

	test := Test{Name: name, Scope: scope, Path: strings.SplitN(name, "/", maxDepth), Style: Go, Outcome: outcome}
	if outcome == Failed {
		test.Message = output.String()
		g.passPanicDown(pkg, test)
	}
	key := cut(scope, maxName) + " " + cut(name, maxName)
	index, again := g.ended[key]
	again = again && len(name) < maxName
	if !again {
		index = len(g.report.Tests)
		if err := g.report.add(test); err != nil {
			return err
		}
		g.ended[key] = index
	}
	earlier := &g.report.Tests[index]
	switch {
	case outcome == Failed && earlier.Outcome != Failed:
		earlier.Outcome = Failed
		earlier.Flaky = false
		earlier.Message = g.report.keep(test.Message)
	case outcome == Passed:
		earlier.Flaky = earlier.Flaky || earlier.Outcome == Failed
		earlier.Outcome = Passed
	}
	if outcome == Failed && (!again || len(pkg.failed) == 0) {
		pkg.failed = append(pkg.failed, index)
	}
	return nil
}

// passPanicDown gives a panic's message to the subtest that panicked. Go prints it under the top test.
func (g *goReader) passPanicDown(pkg *goPackage, parent Test) {
	if !parent.Panicked() {
		return
	}
	for _, index := range slices.Backward(pkg.failed) {
		child := &g.report.Tests[index]
		if !strings.HasPrefix(child.Name, parent.Name+"/") {
			return
		}
		if child.Message == "" {
			child.Message = g.report.keep(parent.Message)
		}
	}
}

func (g *goReader) endPackage(e event) error {
	pkg := g.packages[e.Package]
	panicked := slices.ContainsFunc(pkg.failed, func(index int) bool { return g.report.Tests[index].Panicked() })
	for _, name := range slices.Sorted(maps.Keys(pkg.running)) {
		// A test that another's panic cut short has not failed, and a benchmark has no event for its end.
		if panicked || strings.HasPrefix(name, "Benchmark") {
			g.held -= len(name) + entrySize + pkg.running[name].size()
			continue
		}
		g.write(pkg.running[name], "\nThe test program ended before this test did.\n"+pkg.output.String())
		if err := g.endTest(e.Package, name, Failed); err != nil {
			return err
		}
	}
	for _, index := range pkg.failed {
		// With -count, a test may fail and then pass in one run. That is no rerun, and the package fails.
		if test := &g.report.Tests[index]; test.Flaky && e.Action == "fail" {
			test.Outcome = Failed
			test.Flaky = false
		}
	}
	delete(g.packages, e.Package)
	g.held -= len(e.Package) + 2*entrySize + pkg.output.size()

	whole := Test{Name: cmp.Or(e.Package, "the package"), Scope: e.Package, Path: []string{""}, Style: Go, Whole: true}
	switch {
	case e.Action == "fail" && len(pkg.failed) == 0:
		whole.Outcome = Failed
		whole.Message = cmp.Or(g.builds[e.FailedBuild], &pkg.output).String()
	case e.Action == "pass" && !pkg.ranTests && !pkg.concluded:
		whole.Outcome = Skipped
		whole.Exited = true
	default:
		return nil
	}
	return g.report.add(whole)
}

func (g *goReader) finish() error {
	if len(g.packages) == 0 {
		if g.seen && g.torn {
			return fmt.Errorf("%w in the middle of a line", ErrCutOff)
		}
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(g.packages)))
	if running := slices.Collect(maps.Keys(g.packages[name].running)); len(running) > 0 {
		return fmt.Errorf("%w while %s of %s was running", ErrCutOff, cut(slices.Max(running), maxName), cut(name, maxName))
	}
	return fmt.Errorf("%w before the end of the package %s", ErrCutOff, cut(name, maxName))
}
