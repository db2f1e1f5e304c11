package gates

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/runtime/envelope"
)

// artifactsExist passes if each claimed path is a file or a folder of the worktree.
func artifactsExist(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	return checkFiles(ctx, tree, tree.Claims(), func(_ *os.File, info fs.FileInfo) (bool, string) {
		return true, sizeOf(info)
	}), nil
}

// fileJudge looks at one open file or folder.
type fileJudge func(*os.File, fs.FileInfo) (ok bool, note string)

// checkFiles opens each claimed path, and lets judge look at those that are files or folders in the worktree.
func checkFiles(ctx context.Context, tree *Worktree, claims []string, judge fileJudge) []Check {
	checks := make([]Check, 0, len(claims))
	for _, claim := range claims {
		if ctx.Err() != nil {
			return append(checks, evidence.Fail(claim, "interrupted"))
		}
		file, info, err := tree.Open(claim)
		if err != nil {
			checks = append(checks, evidence.Fail(claim, err.Error()))
			continue
		}
		ok, note := judge(file, info)
		file.Close()
		checks = append(checks, Check{Item: claim, OK: ok, Note: note})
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
