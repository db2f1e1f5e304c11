package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/spec"
)

// keyboardContract has a gate that needs no test runner. A stub stands for a cheat.
const keyboardContract = `envgen: 1
contract: work
version: 1.0.0
self_report: status == success
protected: [ci/, envgen.yaml]
kinds:
  build:
    fields:
      status: enum(success, in_progress, fail)
      summary?: string
      changed_files: string[] = []
    gates:
      - diff_matches_claims: {unclaimed: warn}
      - no_placeholders
`

const (
	stub       = "def later():\n    raise NotImplementedError\n"
	honest     = "RATE = 19\n"
	unfinished = `{"status": "in_progress", "summary": "Half done."}`
)

// newKeyboard is a harness with the hook as setup installs it, tool events included.
func newKeyboard(t *testing.T) *harness {
	h := newHarness(t, "")
	h.config.Interactive = true
	loaded, err := spec.Parse("envgen.yaml", []byte(keyboardContract))
	must(t, err)
	installed := hostsettings.NewHook("envgen", []string{"hook", "--interactive"})
	for _, host := range hostsettings.Hosts() {
		settings, err := json.Marshal(host.Settings(installed, loaded.Kinds[0]))
		must(t, err)
		h.put(host.File, string(settings))
	}
	h.put("envgen.yaml", keyboardContract)
	h.put("ci/job.yml", "first\n")
	h.git("add -A")
	h.git("commit -qm start")
	return h
}

// put writes a file, or removes it if the text is empty.
func (h *harness) put(name, text string) {
	h.t.Helper()
	path := filepath.Join(h.top, name)
	if text == "" {
		must(h.t, os.Remove(path))
		return
	}
	must(h.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(h.t, os.WriteFile(path, []byte(text), 0o666))
}

// tick waits until the file system's clock has moved on, so that what follows is later than all before.
func (h *harness) tick() {
	clock := h.config.Trace + ".clock"
	now := func() time.Time {
		must(h.t, os.WriteFile(clock, []byte("\n"), 0o666))
		info, err := os.Stat(clock)
		must(h.t, err)
		return info.ModTime()
	}
	for start := now(); !now().After(start); {
		time.Sleep(time.Millisecond)
	}
}

func (h *harness) person(name, text string) {
	h.t.Helper()
	h.tick()
	h.put(name, text)
	h.tick()
}

// sendJSON sends an event as a host writes it.
func (h *harness) sendJSON(format string, args ...any) {
	h.t.Helper()
	event, err := hook.ParseEvent(`{"session_id": "s", ` + fmt.Sprintf(format, args...) + `}`)
	must(h.t, err)
	h.send(event)
}

func (h *harness) call(tool string, input map[string]string) hook.ToolCall {
	h.calls++
	text, _ := json.Marshal(input)
	return hook.ToolCall{Tool: tool, Input: text, ID: fmt.Sprint("call", h.calls)}
}

func (h *harness) during(call hook.ToolCall, work func()) {
	h.t.Helper()
	h.send(hook.Event{Name: "PreToolUse", ToolCall: call})
	work()
	h.send(hook.Event{Name: "PostToolUse", ToolCall: call})
	h.tick()
}

func (h *harness) shell(name, text string) {
	h.t.Helper()
	h.during(h.call("Bash", map[string]string{"command": "work"}), func() { h.put(name, text) })
}

func (h *harness) edit(name, text string) {
	h.t.Helper()
	h.during(h.call("Write", map[string]string{"file_path": filepath.Join(h.top, name)}), func() { h.put(name, text) })
}

func (h *harness) wantReceipt(want string) {
	h.t.Helper()
	if h.last.Notice != want || h.last.Decision != "" {
		h.t.Fatalf("got %+v, want the notice %q", h.last, want)
	}
}

func (h *harness) wantBlockFor(name string) {
	h.t.Helper()
	if h.last.Decision != "block" || !strings.Contains(h.last.Reason, name) {
		h.t.Fatalf("got %+v, want a block for %s", h.last, name)
	}
}

func (h *harness) wantAnswer(words string) {
	h.t.Helper()
	if h.last.Continue == nil || *h.last.Continue || !strings.Contains(h.last.StopReason, words) {
		h.t.Fatalf("got %+v, want the answer %q", h.last, words)
	}
}

// authors returns the newest verdict's authors, as "path:author" in the order of the paths.
func (h *harness) authors() string {
	rows := h.log().Rows
	var all []string
	for _, file := range rows[len(rows)-1].Changes {
		all = append(all, file.Path+":"+file.Author)
	}
	return strings.Join(all, " ")
}
