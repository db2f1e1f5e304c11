package gate

import (
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// Input is what one gate is given when it runs.
type Input struct {
	Config
	*Turn

	// Evidence takes the test runs that the gate's verdict rests on, for the reports.
	Evidence []trace.Suite
}

// Turn is what all the gates of one turn share. They run one after another.
type Turn struct {
	Tree
	// Document is the valid envelope.
	Document *jsontree.Value
	// Change is nil in a plain folder.
	Change change.Set
	// Environ is the environment of every command, before its own variables are added.
	Environ []string
	// StateDir is envgen's folder for this worktree. What is written there is nobody's change.
	StateDir string
	// Records last as long as the phase's snapshot.
	Records Records

	memo map[string]any
}

// Records keeps small files with a phase. Pinned returns fs.ErrNotExist for a name that has none.
type Records interface {
	Pin(name string, data []byte) error
	Pinned(name string) ([]byte, error)
}

// Once returns what compute gave the first time that any gate of this turn asked for key.
func Once[T any](turn *Turn, key string, compute func() T) T {
	if known, ok := turn.memo[key].(T); ok {
		return known
	}
	value := compute()
	if turn.memo == nil {
		turn.memo = map[string]any{}
	}
	turn.memo[key] = value
	return value
}

// Claims returns the strings in the field that an option points at, each once.
func (in *Input) Claims(option string) []string {
	path := in.Path(option)
	if path == nil {
		return nil
	}
	var claims []string
	seen := map[string]bool{}
	for _, value := range path.Select(in.Document) {
		items := []*jsontree.Value{value}
		if value.Is(jsontree.Array) {
			items = value.Items
		}
		for _, item := range items {
			if item.Is(jsontree.String) && !seen[item.Text] {
				seen[item.Text], claims = true, append(claims, item.Text)
			}
		}
	}
	return claims
}

// AgentsWork returns the changes that the agent made and must answer for.
func (t *Turn) AgentsWork() []change.File {
	var files []change.File
	for _, file := range t.Change.Files() {
		if file.Author == change.Agent && !file.Incidental {
			files = append(files, file)
		}
	}
	return files
}
