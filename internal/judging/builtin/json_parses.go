package builtin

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

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/system/textfile"
)

var jsonParses = gate.Definition{
	Name: "json_parses", Revision: 1,
	Doc:     "Each of artifacts that ends in .json parses.",
	Options: []gate.Option{pathsField("artifacts")},
	Describe: func(c gate.Config, code func(string) string) string {
		return "Each " + code(".json") + " file in " + code(c.Path("field").String()) + " exists and parses."
	},
	Advice: "Make each file valid JSON.",
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		claims := slices.DeleteFunc(in.Claims("field"), func(claim string) bool { return !strings.EqualFold(path.Ext(path.Clean(claim)), ".json") })
		return checkFiles(ctx, in, claims, judgeJSONFile), nil
	},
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
		return false, gate.DescribeError(err).Error()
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
