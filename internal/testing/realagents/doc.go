// Package realagents holds the tests of "make test-agents", which drive the pinned Claude Code, Codex,
// Gemini CLI and ACP bridges against a scripted model API. They build only with the tag "agents", and
// run only in the sandbox of mk/agents.mk.
package realagents
