package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
)

// acpClient is our side of an ACP connection. It hands the agent's messages to the open turn.
type acpClient struct {
	*state
	dir string
	// agent is the name that the agent gave, in lower case.
	agent string

	mu sync.Mutex
	// turn is set only while a prompt is open. Outside one, updates are history being replayed.
	turn *acpTurn
}

func (c *acpClient) beginTurn(ctx context.Context, control Control, spent meter, used Usage) *acpTurn {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turn = &acpTurn{
		session: c.SessionID, events: c.events, spent: spent, used: used, isCodex: strings.Contains(c.agent, "codex"),
		message: replyBuffer{limit: c.MaxBytes, events: c.events},
		policy:  acpPolicy{state: c.state, ctx: ctx, dir: c.dir, control: control, calls: map[string]*toolCall{}},
	}
	return c.turn
}

// endTurn may be called more than once. After it, the connection no longer touches the turn.
func (c *acpClient) endTurn() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn != nil {
		c.turn.events.dropUsage()
		c.turn = nil
	}
}

func (c *acpClient) answered() { c.endTurn() }

func (c *acpClient) notified(method string, params []byte) error {
	if method != "session/update" {
		return nil
	}
	var notification struct {
		SessionID string
		Update    json.RawMessage
	}
	if err := decode(params, &notification); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil || notification.SessionID != c.turn.session {
		return nil
	}
	return c.turn.update(notification.Update)
}

func (c *acpClient) asked(method string, params []byte) (any, *rpcError) {
	if method != "session/request_permission" {
		return nil, &rpcError{Code: codeMethodNotFound, Message: "Method not found"}
	}
	var request struct {
		ToolCall json.RawMessage
		Options  []struct{ OptionID, Kind string }
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, &rpcError{Code: codeInvalidParams, Message: err.Error()}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil {
		return cancelledPermission, nil
	}
	call := c.turn.trackCall(request.ToolCall, true)
	answer, granted := cancelledPermission, false
choose:
	for _, kind := range c.turn.policy.answersTo(call) {
		for _, option := range request.Options {
			if option.Kind == kind {
				answer = object{"outcome": object{"outcome": "selected", "optionId": option.OptionID}}
				granted = strings.HasPrefix(kind, "allow")
				break choose
			}
		}
	}
	if !granted {
		c.turn.refused = brief(cmp.Or(call.describe(), call.Kind), 200)
		c.logDenial(brief(cmp.Or(call.Title, call.Kind), 200))
		c.turn.events.tool(EventDenied, call.Kind, call.describe())
	}
	return answer, nil
}

var cancelledPermission = object{"outcome": object{"outcome": "cancelled"}}
