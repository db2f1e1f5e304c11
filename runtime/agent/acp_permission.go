package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Permission is an ACP agent's request to use a tool.
type Permission struct {
	// Kind is the protocol's kind of tool, such as "edit" or "execute".
	Kind string
	// Title is the agent's description of the call, for people.
	Title string
	// Paths are the files that the call names, as the agent wrote them.
	Paths []string
	// Input is the tool's input as JSON, if the agent sent it.
	Input json.RawMessage
	// Allowed is what the default policy would answer.
	Allowed bool
}

const allTools = "all"

// toolKinds are the protocol's, and fileTools those of them that only touch the files they name.
var (
	toolKinds = []string{"read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"}
	fileTools = toolKinds[:5]
)

// maxOpenCalls bounds the calls remembered for an agent that never reports them finished.
const maxOpenCalls = 4096

// toolCall is what is known of a call. A request for permission may carry no more than its id.
type toolCall struct {
	kind, title string
	// inside and outside are set once the call has named a path in the worktree, or one elsewhere.
	inside, outside bool
}

// track merges an update into what is known of its call.
func (c *acpClient) track(data []byte) toolCall {
	var update struct {
		ToolCallID, Kind, Title, Status string
		Locations, Content              []struct{ Path string }
	}
	err := json.Unmarshal(data, &update)
	id := brief(update.ToolCallID, 200)
	call := c.calls[id]
	call.outside = call.outside || err != nil
	call.kind, call.title = cmp.Or(brief(update.Kind, 200), call.kind), cmp.Or(brief(update.Title, 200), call.title)
	for _, place := range slices.Concat(update.Locations, update.Content) {
		switch {
		case place.Path == "":
		case inWorktree(c.dir, place.Path):
			call.inside = true
		default:
			call.outside = true
		}
	}
	if update.Status == "completed" || update.Status == "failed" {
		delete(c.calls, id)
	} else if _, open := c.calls[id]; open || len(c.calls) < maxOpenCalls {
		c.calls[id] = call
	}
	return call
}

// answersTo lists the kinds of option to choose for a call, best first.
func (c *acpClient) answersTo(call toolCall) []string {
	switch {
	case slices.Contains(c.Allow, allTools), slices.Contains(c.Allow, cmp.Or(call.kind, "other")):
		return []string{"allow_once", "allow_always", "reject_once"}
	case call.kind == "think", slices.Contains(fileTools, call.kind) && call.inside && !call.outside:
		// Allowing always would also allow the next edit, wherever that is.
		return []string{"allow_once", "reject_once"}
	}
	return []string{"reject_once", "reject_always"}
}

// inWorktree reports whether a path, which need not exist, leads to the worktree's own files.
// Those of git do not count: writing a hook or its config would be running a command.
func inWorktree(dir, path string) bool {
	if strings.HasPrefix(path, "~") || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return false
	}
	if !filepath.IsAbs(path) {
		if !filepath.IsLocal(path) {
			return false
		}
		path = filepath.Join(dir, path)
	}
	existing, missing := filepath.Clean(path), ""
	for {
		if _, err := os.Lstat(existing); err == nil || existing == filepath.Dir(existing) {
			break
		}
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
	}
	root, rootErr := filepath.EvalSymlinks(dir)
	existing, err := filepath.EvalSymlinks(existing)
	if rootErr != nil || err != nil {
		return false
	}
	relative, err := filepath.Rel(root, filepath.Join(existing, missing))
	return err == nil && filepath.IsLocal(relative) &&
		!slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/"), ".git")
}
