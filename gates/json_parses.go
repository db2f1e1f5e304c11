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

	"github.com/envgen/envgen/gates/internal/lookup"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope"
)

// jsonParses passes if each claimed file whose name ends in .json exists and parses.
func jsonParses(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	claims := slices.DeleteFunc(tree.Claims(), func(claim string) bool {
		return !strings.EqualFold(path.Ext(path.Clean(claim)), ".json")
	})
	return checkFiles(ctx, tree, claims, judgeJSONFile), nil
}

// maxJSON is the size of the largest file that json_parses reads.
const maxJSON = 64 << 20

func judgeJSONFile(file *os.File, info fs.FileInfo) (ok bool, note string) {
	switch {
	case info.IsDir():
		return false, "a folder, not a JSON file"
	case info.Size() > maxJSON:
		return false, fmt.Sprintf("too large to parse: %s, and the limit is %d", sizeOf(info), maxJSON)
	}
	text, err := textfile.Read(file, maxJSON)
	if err != nil {
		return false, lookup.DescribeError(err).Error()
	}
	return judgeJSON(text)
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
