package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// geminiPolicy keeps the model in the mode that it was started in. With nobody to ask, Gemini CLI
// lets the model leave plan mode by itself, and from then on approves every tool.
const geminiPolicy = `[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999
denyMessage = "The mode cannot be changed. Give your answer as a message."
`

func (d *geminiDriver) folder(turn Turn) string {
	return filepath.Join(cmp.Or(d.getenv(turn, "GEMINI_CLI_HOME"), d.home(turn)), ".gemini")
}

// userPolicies returns the paths to give beside ours, because --policy replaces the user's own
// policies. They are not known if the settings list them, and then ours must stay out.
func (d *geminiDriver) userPolicies(turn Turn) (paths []string, known bool) {
	if d.hasFlag("--policy") {
		return nil, true
	}
	system := map[string]string{"darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`}[runtime.GOOS]
	settings := cmp.Or(d.getenv(turn, "GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(cmp.Or(system, "/etc/gemini-cli"), "settings.json"))
	listed := slices.ContainsFunc([]string{
		settings, cmp.Or(d.getenv(turn, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(settings), "system-defaults.json")),
		filepath.Join(d.folder(turn), "settings.json"), filepath.Join(turn.Dir, ".gemini", "settings.json"),
	}, func(file string) bool {
		text, _ := os.ReadFile(file)
		return bytes.Contains(text, []byte(`"policyPaths"`))
	})
	return []string{filepath.Join(d.folder(turn), "policies")}, !listed
}

// withoutDiscardedText cuts off what Gemini CLI streamed and then threw away. When a stream breaks
// it asks the model again and prints the second answer straight after the first, with no mark
// between them. Only its saved chat has the message that it kept.
func (d *geminiDriver) withoutDiscardedText(turn Turn, streamed string) string {
	const idInFileName = 8
	projects := filepath.Join(d.folder(turn), "tmp")
	chats, _ := fs.Glob(os.DirFS(projects), "*/chats/session-*.jsonl")
	for _, chat := range slices.Backward(chats) {
		if !strings.HasSuffix(chat, "-"+d.SessionID[:min(idInFileName, len(d.SessionID))]+".jsonl") {
			continue
		}
		if kept := d.lastMessage(filepath.Join(projects, chat)); kept != "" && strings.HasSuffix(strings.TrimSpace(streamed), kept) {
			return kept
		}
	}
	return streamed
}

// lastMessage returns the model's last message in a saved chat, or nothing if that cannot be read.
func (d *geminiDriver) lastMessage(chat string) (text string) {
	file, err := os.Open(chat)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := &lineWriter{limit: d.MaxBytes, each: func(line []byte) error {
		var message struct{ Type, Content string }
		if json.Unmarshal(line, &message) == nil && message.Type == "gemini" {
			text = strings.TrimSpace(message.Content)
		}
		return nil
	}}
	if _, err := io.Copy(lines, file); err != nil {
		return ""
	}
	return text
}
