package builtin

import (
	"context"
	"io/fs"
	"os"

	"github.com/envgen/envgen/internal/judging/gate"
)

var filesNonEmpty = gate.Definition{
	Name: "files_non_empty", Revision: 1,
	Doc:     "Each of artifacts exists and has content.",
	Options: []gate.Option{pathsField("artifacts")},
	Describe: func(c gate.Config, code func(string) string) string {
		return "Each path in " + code(c.Path("field").String()) + " exists and has content."
	},
	Advice: "Give each file its content, or take it out of your report.",
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		return checkFiles(ctx, in, in.Claims("field"), func(_ *os.File, info fs.FileInfo) (bool, string) {
			if !info.IsDir() && info.Size() == 0 {
				return false, "empty"
			}
			return true, sizeOf(info)
		}), nil
	},
}
