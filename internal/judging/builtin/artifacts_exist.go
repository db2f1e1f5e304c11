package builtin

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/envgen/envgen/internal/judging/gate"
)

var artifactsExist = gate.Definition{
	Name: "artifacts_exist", Revision: 1,
	Doc:     "Each of artifacts exists.",
	Options: []gate.Option{pathsField("artifacts")},
	Describe: func(c gate.Config, code func(string) string) string {
		return "Each path in " + code(c.Path("field").String()) + " exists."
	},
	Advice: "Write each file, or take it out of your report.",
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		return checkFiles(ctx, in, in.Claims("field"), func(_ *os.File, info fs.FileInfo) (bool, string) { return true, sizeOf(info) }), nil
	},
}

// pathsField is the option of a gate that reads the paths of files.
func pathsField(usual string) gate.Option {
	return gate.Option{
		Name: "field", Type: gate.Field, Usual: usual, Holds: gate.Strings, Distinguishes: true,
		Doc: "The field to read in place of " + usual + ", such as files[].path.",
	}
}

// checkFiles opens each claimed path, and lets judge look at those that are files or folders in the worktree.
func checkFiles(ctx context.Context, in *gate.Input, claims []string, judge func(*os.File, fs.FileInfo) (ok bool, note string)) []gate.Check {
	checks := make([]gate.Check, 0, len(claims))
	for _, claim := range claims {
		if ctx.Err() != nil {
			return append(checks, gate.Fail(claim, "interrupted"))
		}
		check := gate.Check{Item: claim}
		if file, info, err := in.Open(claim); err != nil {
			check.Note = err.Error()
		} else {
			check.OK, check.Note = judge(file, info)
			file.Close()
		}
		checks = append(checks, check)
	}
	return checks
}

func sizeOf(info fs.FileInfo) string {
	switch {
	case info.IsDir():
		return "a folder"
	case info.Size() == 1:
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", info.Size())
}
