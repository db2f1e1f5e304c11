package agent

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"
)

// acpClient is our side of an ACP connection. It gathers a turn's final message and answers
// requests for permission.
type acpClient struct {
	*state
	dir string

	mu sync.Mutex
	// session is set only while a prompt is open. Outside one, updates are history being replayed.
	session string
	// The protocol marks no message as final, so it is the last one with any text in it. A message
	// ends at a tool call or where its id changes.
	earlier   string
	message   replyBuffer
	messageID string
	calls     map[string]toolCall
	// cost is the session's running total.
	cost float64
}

func (c *acpClient) beginTurn(session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session, c.earlier, c.messageID = session, "", ""
	c.message, c.calls = replyBuffer{limit: c.MaxBytes, events: c.events}, map[string]toolCall{}
}

func (c *acpClient) answered() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session = ""
}

func (c *acpClient) endTurn() (text string, cost float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session = ""
	c.endMessage()
	return c.earlier, c.cost
}

func (c *acpClient) endMessage() {
	if text := c.message.text.String(); strings.TrimSpace(text) != "" {
		c.earlier = text
	}
	c.message.text.Reset()
}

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
	if c.session == "" || notification.SessionID != c.session {
		return nil
	}
	var update struct{ SessionUpdate string }
	if err := decode(notification.Update, &update); err != nil {
		return err
	}
	switch update.SessionUpdate {
	case "agent_message_chunk":
		return c.addChunk(notification.Update)
	case "tool_call":
		c.endMessage()
		c.track(notification.Update)
	case "tool_call_update": // It may come late, so it ends no message.
		c.track(notification.Update)
	case "usage_update":
		var usage struct {
			Cost struct {
				Amount   float64
				Currency string
			}
		}
		if json.Unmarshal(notification.Update, &usage) == nil && usage.Cost.Currency == "USD" {
			c.cost = usage.Cost.Amount
		}
	}
	return nil
}

func (c *acpClient) addChunk(update []byte) error {
	var chunk struct {
		MessageID string
		Content   struct{ Type, Text string }
	}
	if err := decode(update, &chunk); err != nil || chunk.Content.Type != "text" {
		return err
	}
	if chunk.MessageID != "" && c.messageID != "" && chunk.MessageID != c.messageID {
		c.endMessage()
	}
	c.messageID = cmp.Or(chunk.MessageID, c.messageID)
	_, err := c.message.Write([]byte(chunk.Content.Text))
	return err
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
	if c.session != "" {
		call := c.track(request.ToolCall)
		for _, kind := range c.answersTo(call) {
			for _, option := range request.Options {
				if option.Kind != kind {
					continue
				}
				if strings.HasPrefix(kind, "reject") {
					c.logDenial(cmp.Or(call.title, call.kind))
				}
				return object{"outcome": object{"outcome": "selected", "optionId": option.OptionID}}, nil
			}
		}
	}
	return object{"outcome": object{"outcome": "cancelled"}}, nil
}
