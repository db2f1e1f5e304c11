//go:build agents

package realagents

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// conversation is one Claude Code process that takes prompt after prompt, as it does from an editor.
type conversation struct {
	*sandbox
	stdin  io.Writer
	stdout *bufio.Reader
}

func (s *sandbox) converse() *conversation {
	ctx, cancel := context.WithTimeout(s.Context(), 5*time.Minute)
	cmd := exec.CommandContext(ctx, s.program, "--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--permission-mode", "acceptEdits", "--allowedTools", "Bash")
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = tree, s.env, s.Output(), time.Second
	stdin, err := cmd.StdinPipe()
	s.must(err)
	stdout, err := cmd.StdoutPipe()
	s.must(err)
	s.must(cmd.Start())
	s.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // It has just been killed.
	})
	return &conversation{s, stdin, bufio.NewReader(stdout)}
}

func (c *conversation) tell(message object) {
	_, err := fmt.Fprintln(c.stdin, marshal(message))
	c.must(err)
}

func (c *conversation) say(prompt string) {
	c.tell(object{"type": "user", "message": object{"role": "user", "content": prompt}})
}

// interrupt does what Esc does at the keyboard.
func (c *conversation) interrupt() {
	c.tell(object{"type": "control_request", "request_id": "esc", "request": object{"subtype": "interrupt"}})
}

func (c *conversation) awaitTurnEnd() {
	c.Helper()
	for {
		line, err := c.stdout.ReadBytes('\n')
		c.must(err)
		var event struct{ Type string }
		if json.Unmarshal(line, &event) == nil && event.Type == "result" {
			return
		}
	}
}
