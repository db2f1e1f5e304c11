package testmemory

import (
	"fmt"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func TestTheRunFromBeforeTheWorkOutlivesAnyNumberOfStops(t *testing.T) {
	folder := state.Folder(t.TempDir())
	memory := Of(folder, shape.Suite{Name: "unit"})
	began := time.Unix(2, 0)
	save := func(key string, second int, inCopy bool, problem string) {
		result := &testrun.Result{Report: &testreport.Report{}, Ended: key, Problem: problem, Finished: time.Unix(int64(second), 0)}
		memory.Save(key, Run{Result: result, InCopy: inCopy}, began)
	}
	save("older", 0, false, "")
	save("before", 1, false, "")
	for stop := range 2 * maxRuns {
		save(fmt.Sprint("stop ", stop), 3+stop, false, "")
	}
	save("in the copy", 100, true, "")
	save("no report", 101, false, "the report is missing")

	ended := func(run *Run) string {
		if run == nil {
			return ""
		}
		return run.Ended
	}
	for _, c := range [][2]string{
		{ended(memory.Newest(began)), "before"},
		{ended(memory.Newest(time.Now())), fmt.Sprint("stop ", 2*maxRuns-1)},
		{ended(memory.Find("in the copy")), "in the copy"},
		{ended(memory.Find("older")), ""},
		{ended(memory.Find("no report")), ""},
		{ended(Of(folder, shape.Suite{Name: "unit", Dir: "web"}).Newest(time.Now())), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
