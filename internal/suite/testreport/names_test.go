package testreport

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestWhichNamesCoverATest(t *testing.T) {
	for _, c := range []struct {
		test    Test
		yes, no string
	}{
		{
			Test{Style: Go, Scope: "example.com/price", Path: []string{"TestDiscount", "one_half"}},
			"TestDiscount/one_half|TestDiscount/one half|TestDiscount|price.TestDiscount|example.com/price/TestDiscount|a_test.go::TestDiscount| `TestDiscount` ",
			"|*|Test|TestDisc|one_half|TestDiscount/one|TestDiscount/*|price|example.com/price|tax.TestDiscount|a_test.go|TestDiscount/one_half/more",
		},
		{
			Test{Style: Pytest, Scope: "tests.test_price", File: "api/tests/test_price.py", Path: []string{"TestLabel", "test_cents[5-0.05]"}},
			"tests/test_price.py::TestLabel::test_cents[5-0.05]|api/tests/test_price.py::TestLabel|test_cents|TestLabel.test_cents|tests.test_price.TestLabel.test_cents",
			"tests/test_price.py|tests|test_price|test_cents[5|test_cents[6-0.06]|tests/test_tax.py::TestLabel|cents",
		},
		{
			Test{Path: []string{"discount", "takes half off"}},
			"takes half off|discount > takes half off|discount › takes half off|discount takes half off|discount|test/a.test.js > discount > takes half off",
			"half off|takes|tax > takes half off|test/a.test.js|>",
		},
		{Test{Scope: "shop.PriceTest", Path: []string{"half(int)[2]"}}, "half|PriceTest#half|shop.PriceTest.half(int)[2]", "PriceTest|half(int)[1]"},
		{Test{Scope: "price::tests", Path: []string{"half"}}, "tests::half|price tests::half|half", "tests|price"},
		{Test{Path: []string{"expires at 1767225600000"}}, "expires at 1767225600123", "expires at 1"},
	} {
		yes := strings.Split(c.yes, "|")
		names := append(yes, strings.Split(c.no, "|")...)
		covering := NewNames(names).Covering(c.test)
		for i, name := range names {
			if slices.Contains(covering, i) != (i < len(yes)) {
				t.Errorf("%q covers %q: %v", name, c.test.Path, i >= len(yes))
			}
		}
	}
}

// A correction tells the agent to declare a test's Name.
func TestTheNameThatARunnerPrintsCoversItsTest(t *testing.T) {
	for file, data := range recorded(t) {
		var report Report
		if err := report.Read(bytes.NewReader(data)); err != nil {
			t.Fatal(err)
		}
		for _, test := range report.Tests {
			if !test.Whole && NewNames([]string{test.Name}).Covering(test) == nil {
				t.Errorf("%s: %+v", file, test)
			}
		}
	}
}

func TestPair(t *testing.T) {
	run := func(names ...string) (tests []Test) {
		for _, name := range names {
			name, failed := strings.CutSuffix(name, "!")
			tests = append(tests, Test{Path: []string{name}, Outcome: map[bool]Outcome{false: Passed, true: Failed}[failed]})
		}
		return tests
	}
	for _, c := range []struct {
		from, to []Test
		want     []int
	}{
		{run("a", "b"), run("b", "c"), []int{-1, 0}},
		{run("a!", "a"), run("a", "a!"), []int{0, 1}},
		{run("a!", "a"), run("a"), []int{-1, 0}},
		{run("t[qx]", "t[same]", "at 17"), run("at 93", "t[same]", "t[zk]"), []int{2, 1, 0}},
		{run("t[written]"), run("t[other]"), []int{-1}},
	} {
		if got := Pair(c.from, c.to, func(test Test) bool { return test.Path[0] == "t[written]" }); !slices.Equal(got, c.want) {
			t.Errorf("%v to %v: %v", c.from, c.to, got)
		}
	}
}
