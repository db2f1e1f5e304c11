package gates

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/system/textfile"
)

// maxJSON is the size of the largest file that json_parses reads.
const maxJSON = 64 << 20

// checkFiles opens each claimed path, and lets judge look at those that are files or folders in the worktree.
func checkFiles(ctx context.Context, tree *Worktree, claims []string, judge func(*os.File, fs.FileInfo) (ok bool, note string)) []Check {
	checks := make([]Check, 0, len(claims))
	for _, claim := range claims {
		if ctx.Err() != nil {
			return append(checks, Check{Item: claim, Note: "interrupted"})
		}
		check := Check{Item: claim}
		if file, info, err := tree.open(claim); err != nil {
			check.Note = err.Error()
		} else {
			check.OK, check.Note = judge(file, info)
			file.Close()
		}
		checks = append(checks, check)
	}
	return checks
}

func artifactsExist(ctx context.Context, in input) []Check {
	return checkFiles(ctx, in.tree, in.claims(), func(_ *os.File, info fs.FileInfo) (bool, string) { return true, sizeOf(info) })
}

func filesNonEmpty(ctx context.Context, in input) []Check {
	return checkFiles(ctx, in.tree, in.claims(), func(_ *os.File, info fs.FileInfo) (bool, string) {
		if !info.IsDir() && info.Size() == 0 {
			return false, "empty"
		}
		return true, sizeOf(info)
	})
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

func jsonParses(ctx context.Context, in input) []Check {
	claims := slices.DeleteFunc(in.claims(), func(claim string) bool { return !strings.EqualFold(path.Ext(path.Clean(claim)), ".json") })
	return checkFiles(ctx, in.tree, claims, func(file *os.File, info fs.FileInfo) (bool, string) {
		switch {
		case info.IsDir():
			return false, "a folder, not a JSON file"
		case info.Size() > maxJSON:
			return false, fmt.Sprintf("too large to parse: %s, and the limit is %d", sizeOf(info), maxJSON)
		}
		text, err := textfile.Read(file, maxJSON)
		if err != nil {
			return false, describe(err).Error()
		}
		return judgeJSON(text)
	})
}

func judgeJSON(text []byte) (ok bool, note string) {
	if !utf8.Valid(text) {
		return false, "not JSON: it is not UTF-8"
	}
	if !json.Valid(text) {
		err := json.Unmarshal(text, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
			return false, fmt.Sprintf("not JSON: line %d: %v", line, err)
		}
		return false, fmt.Sprintf("not JSON: %v", err)
	}
	switch bytes.TrimSpace(text)[0] {
	case '{':
		return true, "a JSON object"
	case '[':
		return true, "a JSON array"
	case '"':
		return true, "a JSON string"
	case 't', 'f':
		return true, "a JSON boolean"
	case 'n':
		return true, "JSON null"
	}
	return true, "a JSON number"
}
