package agent

import (
	"cmp"
	"context"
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

// toolKinds are the protocol's. The readTools and writeTools among them touch only the files that
// they name.
var (
	toolKinds  = []string{"read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"}
	readTools  = []string{"read", "search"}
	writeTools = []string{"edit", "delete", "move"}
)

// These bound what is remembered for an agent that never reports its calls finished.
const maxOpenCalls, maxCallPaths = 4096, 4096

// toolCall is what is known of a call. A request for permission may carry no more than its id.
type toolCall struct {
	Permission
	status string
	// unreadable is set if an update could not be read whole, and so may have named other paths.
	unreadable bool
	// told is set once the call has been relayed as an event.
	told bool
}

func (c *toolCall) describe() string {
	if slices.Contains(writeTools, c.Kind) && len(c.Paths) > 0 {
		return strings.Join(c.Paths, ", ")
	}
	return cmp.Or(c.Title, describeInput(c.Input))
}

// acpPolicy answers one turn's requests for permission.
type acpPolicy struct {
	*state
	ctx     context.Context
	dir     string
	control Control
	calls   map[string]*toolCall
}

// track merges an update into what is known of its call.
func (p *acpPolicy) track(data []byte) *toolCall {
	var update struct {
		ToolCallID, Kind, Title, Status string
		RawInput                        json.RawMessage
		Locations, Content              []struct{ Path string }
	}
	err := json.Unmarshal(data, &update)
	call := p.calls[update.ToolCallID]
	if call == nil {
		call = &toolCall{Permission: Permission{Kind: "other"}}
	}
	call.unreadable = call.unreadable || err != nil
	call.Kind, call.Title, call.status = cmp.Or(update.Kind, call.Kind), cmp.Or(update.Title, call.Title), cmp.Or(update.Status, call.status)
	if update.RawInput != nil {
		call.Input = update.RawInput
	}
	for _, place := range slices.Concat(update.Locations, update.Content) {
		if len(call.Paths) == maxCallPaths {
			call.unreadable = true
		} else if place.Path != "" && !slices.Contains(call.Paths, place.Path) {
			call.Paths = append(call.Paths, place.Path)
		}
	}
	if update.Status == "completed" || update.Status == "failed" {
		delete(p.calls, update.ToolCallID)
	} else if len(p.calls) < maxOpenCalls {
		p.calls[update.ToolCallID] = call
	}
	return call
}

// answersTo lists the kinds of option to choose for a call, best first.
func (p *acpPolicy) answersTo(call *toolCall) []string {
	request := call.Permission
	request.Paths, request.Allowed = slices.Clone(call.Paths), p.allows(call)
	allowed := request.Allowed
	if p.Permit != nil {
		allowed = p.Permit(p.ctx, request)
	}
	bounded := slices.Contains(writeTools, call.Kind) && p.control.MayWrite != nil
	switch {
	case !allowed:
		return []string{"reject_once", "reject_always"}
	case p.Permit == nil && p.allowsAnywhere(call.Kind) && !bounded:
		return []string{"allow_once", "allow_always", "reject_once"}
	}
	// Allowing always would also allow the next call, without our seeing what that does.
	return []string{"allow_once", "reject_once"}
}

// allows is the default policy. The turn's boundary comes first, since a write across it would only
// be reverted.
func (p *acpPolicy) allows(call *toolCall) bool {
	writes := slices.Contains(writeTools, call.Kind)
	if writes && p.control.ReadOnly {
		return false
	}
	allInside := len(call.Paths) > 0 && !call.unreadable
	for _, path := range call.Paths {
		relative, inside := inWorktree(p.dir, path)
		if inside && writes && p.control.MayWrite != nil && !p.control.MayWrite(relative) {
			return false
		}
		allInside = allInside && inside
	}
	return p.allowsAnywhere(call.Kind) || call.Kind == "think" || allInside && (writes || slices.Contains(readTools, call.Kind))
}

func (p *acpPolicy) allowsAnywhere(kind string) bool {
	return slices.Contains(p.Allow, allTools) || slices.Contains(p.Allow, kind)
}

// inWorktree reports whether and where a path, which need not exist, leads to the worktree's own files.
// Those of git do not count: writing a hook or its config would be running a command.
func inWorktree(dir, path string) (slashPath string, inside bool) {
	if strings.HasPrefix(path, "~") || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return "", false
	}
	if !filepath.IsAbs(path) {
		if !filepath.IsLocal(path) {
			return "", false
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
		return "", false
	}
	relative, err := filepath.Rel(root, filepath.Join(existing, missing))
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative) &&
		!slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/"), ".git")
}
