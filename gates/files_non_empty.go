package gates

import (
	"context"
	"io/fs"
	"os"

	"github.com/envgen/envgen/runtime/envelope"
)

// filesNonEmpty passes if each claimed path is a folder, or a file that has content.
func filesNonEmpty(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	return checkFiles(ctx, tree, tree.Claims(), func(_ *os.File, info fs.FileInfo) (bool, string) {
		if !info.IsDir() && info.Size() == 0 {
			return false, "empty"
		}
		return true, sizeOf(info)
	}), nil
}
