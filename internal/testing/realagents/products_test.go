//go:build agents

package realagents

// product is one of the real agents.
type product struct {
	name string
	// program is a glob, since npm installs the package for this processor.
	program string
	// settings is where its hooks go, and headless runs one prompt from stdin with them.
	settings string
	headless []string
	// resume, after headless, goes on with the last session.
	resume []string
	// allowShell lets it run any command.
	allowShell []string
	// acp makes the program speak the Agent Client Protocol.
	acp []string
	// write and shell are the tool calls that write a file and run a command.
	write func(path string) move
	shell func(command string) move
}

var claude = product{
	name: "claude", program: "/opt/node_modules/@anthropic-ai/claude-code-linux-*64/claude",
	settings: tree + "/.claude/settings.json", headless: []string{"--print", "--permission-mode", "acceptEdits"},
	resume: []string{"--continue"}, allowShell: []string{"--allowedTools", "Bash"},
	write: func(path string) move {
		return move{tool: "Write", input: object{"file_path": path, "content": "hello\n"}}
	},
	shell: func(command string) move { return move{tool: "Bash", input: object{"command": command}} },
}

var codex = product{
	name: "codex", program: "/opt/node_modules/@openai/codex-linux-*64/vendor/*/bin/codex",
	settings: tree + "/.codex/hooks.json", headless: []string{"exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"},
	resume: []string{"resume", "--last"},
	write:  func(path string) move { return codexShell("echo hello > " + path) },
	shell:  codexShell,
}

func codexShell(command string) move {
	return move{tool: "exec_command", input: object{"cmd": command, "login": false, "yield_time_ms": 30000}}
}

var gemini = product{
	name: "gemini", program: "/opt/node_modules/.bin/gemini",
	settings: tree + "/.gemini/settings.json", headless: []string{"--approval-mode", "auto_edit"},
	resume: []string{"--resume", "latest"}, allowShell: []string{"--yolo"}, acp: []string{"--acp"},
	write: func(path string) move {
		return move{tool: "write_file", input: object{"file_path": path, "content": "hello\n"}}
	},
	shell: func(command string) move { return move{tool: "run_shell_command", input: object{"command": command}} },
}

// The bridges speak only ACP. Each is pointed at the pinned copy of its agent.
var (
	claudeBridge = product{name: "claude", program: "/opt/node_modules/.bin/claude-agent-acp", write: claude.write, shell: claude.shell}
	codexBridge  = product{
		name: "codex", program: "/opt/node_modules/.bin/codex-acp", shell: codexShell,
		// Codex takes this command for a patch, and so asks to edit a file rather than to run something.
		write: func(path string) move {
			return codexShell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + path + "\n+hello\n*** End Patch\nEOF\n")
		},
	}
)

var (
	products  = []product{claude, codex, gemini}
	acpAgents = []product{claudeBridge, codexBridge, gemini}
)

const codexConfig = `model_provider = "scripted"
model = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = %d
[projects."` + tree + `"]
trust_level = "trusted"
`

// With a model named, Gemini CLI does not ask another one which to use.
const geminiSettings = `{
	"model": {"name": "gemini-2.5-pro"},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": %d},
	"privacy": {"usageStatisticsEnabled": false},
	"security": {"auth": {"selectedType": "gemini-api-key"}}
}`
