package testreport

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func describe(report *Report) string {
	var text strings.Builder
	for _, test := range report.Tests {
		fmt.Fprintf(&text, "%s %s", test.Outcome, test.Name)
		for i, set := range []bool{test.Whole, test.Exited, test.Group, test.Flaky} {
			if set {
				text.WriteString([]string{" (whole)", " (exited)", " (group)", " (flaky)"}[i])
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// recorded returns the reports that "make test-runners RECORD=1" saved from the real runners.
func recorded(t testing.TB) map[string][]byte {
	names, _ := filepath.Glob("testdata/*")
	reports := map[string][]byte{}
	for _, name := range names {
		if filepath.Ext(name) != ".golden" {
			var err error
			if reports[name], err = os.ReadFile(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(reports) == 0 {
		t.Fatal("there are no recorded reports")
	}
	return reports
}

func TestTheRealRunnersReports(t *testing.T) {
	for name, data := range recorded(t) {
		var report Report
		if err := report.Read(bytes.NewReader(data)); err != nil {
			t.Fatal(name, err)
		}
		got := describe(&report) + report.Counts().String() + "\n"
		for _, i := range report.Failures() {
			got += fmt.Sprintf("\n%s, in %q:\n%s\n", report.Tests[i].Name, report.Tests[i].File, report.Tests[i].Message)
		}
		if *update {
			if err := os.WriteFile(name+".golden", []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(name + ".golden"); err != nil || string(want) != got {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(string(want), got))
		}

		noisy := "\ufeff> test\r\nwriting <testsuites> soon\r\nok  \tthe/package\r\n" + strings.ReplaceAll(string(data), "\n", "\r\n") + "\r\ndone"
		var again Report
		if err := again.Read(iotest.OneByteReader(strings.NewReader(noisy))); err != nil || describe(&again) != describe(&report) {
			t.Errorf("%s among other output: %v\n%s", name, err, cmp.Diff(describe(&report), describe(&again)))
		}
		if err := new(Report).Read(bytes.NewReader(data[:len(data)*2/3])); !errors.Is(err, ErrCutOff) {
			t.Errorf("two thirds of %s: %v", name, err)
		}
	}
}

func goEvents(events ...string) string {
	var text strings.Builder
	for _, e := range events {
		action, test, _ := strings.Cut(e, " ")
		fmt.Fprintf(&text, `{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	return text.String()
}

// bunCases takes, for each case of one test, its number of assertions and its content.
func bunCases(cases ...string) string {
	text := `<testsuites name="bun test"><testsuite name="a.test.js" file="a.test.js">`
	for _, c := range cases {
		assertions, content, _ := strings.Cut(c, " ")
		text += fmt.Sprintf(`<testcase name="a" line="3" assertions="%s">%s</testcase>`, assertions, content)
	}
	return text + "</testsuite></testsuites>"
}

func cargoTotals(passed, failed int) string {
	return fmt.Sprintf("test result: ok. %d passed; %d failed; 0 ignored; 0 measured; 0 filtered out\n", passed, failed)
}

func TestOddReports(t *testing.T) {
	for _, c := range [][2]string{
		{goEvents("run A", "fail A", "fail", "run A", "pass A", "pass"), "passed A (flaky)"},
		{goEvents("run A", "pass A", "run A", "fail A", "fail"), "failed A"},
		{goEvents("run A", "fail A", "run A", "pass A", "fail"), "failed A"},
		{goEvents("run A", "run BenchmarkB", "pass"), "failed A"},
		{goEvents("run A", "pass A", "fail"), "passed A\nfailed p (whole)"},
		{"...." + goEvents("run A", "pass A", "pass") + "not ok 1 - only output\n", "passed A"},
		{goEvents("run A", "pass A", "pass") + "1..1\nnot ok 1 b\n<testsuite><testcase name='c'/></testsuite>", "passed A\npassed c\nfailed b"},
		{`<testsuite tests="9" failures="3"><testcase name="a"><system-out><![CDATA[<failure/>]]></system-out></testcase></testsuite>`, "passed a"},
		{`<testsuite name="s"><error message="no database"/></testsuite>`, "failed s (whole)"},
		{`<testsuites><testcase name="a" classname="test"/><!-- fail 1 --></testsuites>`, "passed a\nfailed a test with subtests (whole)"},
		{"1..2\nok 1\nBail out! no database\n", "passed test 1\nfailed Bail out! (whole)"},
		{"not ok 1 a # skip\nnot ok 2 b # TODO later\nok 3 c \\# skip\n1..3\n1..1\nok 1 d\n", "skipped a\nskipped b\npassed c # skip\npassed d"},
		{"1..2\nok 1\nbail out! no database\nok 2\n", "passed test 1\nfailed Bail out! (whole)\npassed test 2"},
		{"1..2\nok 2 b\nok 1 a\n", "passed b\npassed a"},
		{"1..2\nok\nok\n", "passed test 1\npassed test 2"},
		{"ok\n1..1\nok\n1..1\n", "passed test 1\npassed test 1"},
		{"ok\n1..1\nnot ok 1 a\n", "failed a"},
		{"ok\nok 1 a\n  ok\nok then\nok 2 b\n1..2\nok\n", "passed a\npassed b"},
		{"1..1\nok 1 reads {\"Action\": \"run\", \"Test\": \"a\"}\n{\"Action\":\"start\"}\n", `passed reads {"Action": "run", "Test": "a"}`},
		{`<testsuite><testcase name='{"Action": 1}'/></testsuite>`, `passed {"Action": 1}`},
		{"running 3 tests\nconnected (db.local)\n1..1\nok 1 a\n", "passed a"},
		{"TAP version 13\n# random seed: 7\n1..1\n# Start of tests\nok 1 /a\n", "passed /a"},
		{`{"Action":"output","Package":"p","Output":"\tp\t\tcoverage: 0.0% of statements\n"}` + "\n" + goEvents("pass", "pass A", "pass"), "passed A"},
		{
			`<testsuite name="shop" errors="0" failures="0" skipped="0" tests="1" time="0"><testcase classname="t.test_a" name="test_b"/></testsuite>`,
			"passed t/test_a.py::test_b",
		},
		{bunCases("0 <failure/>", "1 "), "passed a (flaky)"},
		{bunCases("0 <failure/>", "1 <failure/>"), "failed a"},
		{bunCases("1 <failure/>", "1 "), "failed a\npassed a"},
		{"running 1 test\ntest a ... hello\nFAILED\n\nfailures:\n    a\n\n" + cargoTotals(0, 1), "failed a"},
		{"running 2 tests\ntest a ... ok\nrunning 1 test\ntest b ... ok\n" + cargoTotals(1, 0), "passed a\nfailed a test program (whole)\npassed b"},
		{"half (m)\nDoctest: m.half ... ok\ntest_a (m.C) ... \nsaved (db.local)\nok\nRan 2 tests in 0.1s\n\nOK\n", "passed m.half\npassed m.C.test_a"},
		{"loading.test_a (m.C.test_a) ... skipped 'a.csv'\nok\ntest_b (m.C.test_b) ... xskipped 'b'\nRan 2 tests in 0.1s\n\nOK\n", "passed m.C.test_a\nskipped m.C.test_b"},
		{"test_a (m.C) ... ok\ntest_a (m.C) ... ok\n\nRan 2 tests in 0.1s\n\nOK\n", "passed m.C.test_a"},
		{"test_a (m.C) ... ok\n\nRan 1 test in 0.1s\n\nFAILED (errors=1)\n", "passed m.C.test_a\nfailed the suite (whole)"},
		{"1..1\nnot ok 1 a\n  ---\n  error: |-\n    ok 2 b\n    <testsuite>\n  ...\n", "failed a"},
	} {
		var report Report
		if err := report.Read(strings.NewReader(c[0])); err != nil || describe(&report) != c[1]+"\n" {
			t.Errorf("%s\ngave %v and\n%s", c[0], err, describe(&report))
		}
	}
}

func TestASlashInItsNameDoesNotMakeASubtestTopLevel(t *testing.T) {
	var report Report
	err := report.Read(strings.NewReader(goEvents("pass A/GET_/users/1", "pass A", "pass")))
	if counts := report.Counts(); err != nil || counts != (Counts{Passed: 2, TopLevel: 1}) {
		t.Errorf("%#v, %v", counts, err)
	}
}

func TestWhatIsNoWholeReport(t *testing.T) {
	for input, want := range map[string]error{
		"":                     ErrNoReport,
		"ok\nall is well\n":    ErrNoReport,
		`{"Action": "deploy"}`: ErrNoReport,
		"1..3\nok 1\nok 2\n":   ErrCutOff,
		`<testsuite name="pytest"><testcase time="0"/></testsuite>`: ErrCutOff,
		"ok 1\nok 2\n": ErrCutOff,
		`<testsuite name="shop"><testcase time="0"/></testsuite>`:                 ErrCutOff,
		"1..3\nok 1\nok 2\nok 4\n":                                                ErrCutOff,
		"1..3\nok 1\nok 1\nok 3\n":                                                ErrCutOff,
		"ok\nok\n1..3\n":                                                          ErrCutOff,
		"running 2 tests\n..\n" + cargoTotals(2, 0):                               ErrCutOff,
		"running 2 tests\ntest a ... ok\n":                                        ErrCutOff,
		"..\nRan 2 tests in 0.1s\n\nOK\n":                                         ErrCutOff,
		"test_a (m.C) ... ok\ntest_b (m.C) ... ":                                  ErrCutOff,
		goEvents("run A", "pass A", "pass") + `{"Time":"2`:                        ErrCutOff,
		"<testsuite><testcase><failure></testcase></testsuite>":                   ErrCutOff,
		strings.Repeat("<testsuite>", maxDepth+1):                                 ErrTooLarge,
		"<testsuite>" + strings.Repeat("<testcase name='a'/>", MaxTests+1) + "\n": ErrTooLarge,
	} {
		if err := new(Report).Read(strings.NewReader(input)); !errors.Is(err, want) {
			t.Errorf("%.60q: %v, want %v", input, err, want)
		}
	}
}

func TestALongMessageKeepsItsStartAndEnd(t *testing.T) {
	var report Report
	err := report.Read(io.MultiReader(
		strings.NewReader("<testsuite><testcase><failure><![CDATA[start"), bytes.NewReader(bytes.Repeat([]byte("]"), 3*maxLine)),
		strings.NewReader("end]]></failure></testcase></testsuite>")))
	if err != nil {
		t.Fatal(err)
	}
	if message := report.Tests[0].Message; !strings.HasPrefix(message, "start") || !strings.HasSuffix(message, "end") || len(message) > maxMessage+len(gap) {
		t.Errorf("%d bytes: %.20q", len(message), message)
	}
}

// FuzzRead holds that the way in which a stream is split changes nothing.
func FuzzRead(f *testing.F) {
	for _, data := range recorded(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var whole, split Report
		wholeErr, splitErr := whole.Read(bytes.NewReader(data)), split.Read(iotest.OneByteReader(bytes.NewReader(data)))
		if fmt.Sprint(wholeErr) != fmt.Sprint(splitErr) || !cmp.Equal(whole.Tests, split.Tests) {
			t.Fatalf("%v, %v\n%s", wholeErr, splitErr, cmp.Diff(whole.Tests, split.Tests))
		}
		for i, pair := range Pair(whole.Tests, split.Tests, func(Test) bool { return false }) {
			if pair != i {
				t.Fatalf("test %d is paired with %d", i, pair)
			}
			NewNames([]string{whole.Tests[i].Name}).Covering(whole.Tests[i])
		}
	})
}
