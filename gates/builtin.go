package gates

import (
	"context"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var builtins = map[string]func(context.Context, input) []Check{
	ArtifactsExist:    artifactsExist,
	FilesNonEmpty:     filesNonEmpty,
	JSONParses:        jsonParses,
	DiffMatchesClaims: diffMatchesClaims,
	VerdictConsistent: verdictConsistent,
	CommandPasses:     commandPasses,
}

// input is what a built-in gate is given.
type input struct {
	Gate
	tree     *Worktree
	root     *shape.Type
	document *jsontree.Value
}

// claims returns the paths that the gate's field holds, each once.
func (in input) claims() []string {
	var paths []string
	seen := map[string]bool{}
	for _, value := range in.ClaimPath().Select(in.document) {
		items := []*jsontree.Value{value}
		if value.Is(jsontree.Array) {
			items = value.Items
		}
		for _, item := range items {
			if item.Is(jsontree.String) && !seen[item.Text] {
				seen[item.Text], paths = true, append(paths, item.Text)
			}
		}
	}
	return paths
}
