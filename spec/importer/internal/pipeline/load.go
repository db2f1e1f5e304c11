package pipeline

import (
	"cmp"
	"errors"
	"slices"

	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/importer/internal/logic"
	"github.com/envgen/envgen/spec/importer/internal/specfile"
)

// load returns the file's text if the loader takes it. Examples never stand in the way: first those
// that the loader refuses are left out, then all.
func load(file *specfile.File, pointers map[any]string) ([]byte, []logic.Problem) {
	for attempt := 0; ; attempt++ {
		yaml := file.Bytes()
		_, err := spec.Parse("envgen.yaml", yaml)
		if err == nil {
			return yaml, nil
		}
		diagnostics, ok := errors.AsType[spec.Diagnostics](err)
		if !ok {
			return nil, []logic.Problem{{Pointer: "#", Message: "the spec for this schema is " + err.Error()}}
		}
		var problems []logic.Problem
		for _, d := range diagnostics {
			about := file.About(d.Position.Line)
			if d.Code == "bad_example" {
				file.OmitExample[about] = true
			}
			problems = append(problems, logic.Problem{Pointer: cmp.Or(pointers[about], "#"), Message: explain(d)})
		}
		aboutExamples := slices.ContainsFunc(diagnostics, func(d spec.Diagnostic) bool { return d.Code == "bad_example" || d.Code == "needs_example" })
		if !aboutExamples || file.OmitAllExamples {
			return nil, problems
		}
		file.OmitAllExamples = attempt > 0 || len(file.OmitExample) == 0
	}
}

func explain(d spec.Diagnostic) string {
	switch d.Code {
	case "needs_example":
		return d.Message + "; add one under examples, or check that any value can meet this"
	case "recursion", "limit", "bad_name":
		return d.Message
	}
	return "the spec for this would not load, which is a fault in envgen: " + d.Message
}
