package agent

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// geminiRetries is how often Gemini CLI retries a broken stream. If the last try breaks too, it
// ends the turn as if that had been the answer.
const geminiRetries = 3

// harmlessNotice matches what the Codex bridge adds to a turn that goes well.
var harmlessNotice = regexp.MustCompile(`^(Warning: |Config warning: |\*Context compacted)`)

// acpTurn gathers what an ACP agent says while a prompt is open.
type acpTurn struct {
	session string
	isCodex bool
	events  *relay
	policy  acpPolicy

	// The protocol marks no message as final, so it is the last one with any text in it. A message
	// ends at a tool call or where its id changes.
	earlier   string
	message   replyBuffer
	messageID string

	// notice is the bridge's own text if that was the last thing said, and broken is set once the
	// Codex bridge has said that the thread failed.
	notice string
	broken bool
	// retries counts the streams that have broken since the last one that finished.
	retries int

	// refused describes the last call that was refused permission.
	refused string

	// cost is the session's running total. The meter spent and the turn's usage are as they stood
	// before this prompt.
	cost  float64
	spent meter
	used  Usage
}

// acpMeta holds the extensions by which agents say that an answer is not one.
type acpMeta struct {
	// Gemini CLI sets Retry on a thought when a stream breaks, and Reset on the first text of the next.
	Retry, Reset bool
	Codex        struct {
		ThreadStatus struct{ Type string }
		Error        struct{ WillRetry bool }
	}
}

func (t *acpTurn) update(data []byte) error {
	var update struct {
		SessionUpdate string
		Meta          json.RawMessage `json:"_meta"`
	}
	if err := decode(data, &update); err != nil {
		return err
	}
	var meta acpMeta
	_ = json.Unmarshal(update.Meta, &meta) // Any agent may put anything there.
	if meta.Retry || meta.Reset || meta.Codex.Error.WillRetry {
		t.events.message("")
		t.earlier = ""
		t.message.text.Reset()
	}
	switch update.SessionUpdate {
	case "agent_message_chunk":
		return t.addChunk(data)
	case "agent_thought_chunk":
		if meta.Retry {
			t.retries++
		}
	case "tool_call":
		t.endMessage()
		t.notice, t.retries = "", 0
		t.trackCall(data, false)
	case "tool_call_update": // It may come late, so it ends no message.
		t.trackCall(data, false)
	case "session_info_update":
		t.broken = t.broken || meta.Codex.ThreadStatus.Type == "systemError"
	case "usage_update":
		t.retries = 0
		t.addCost(data)
	}
	return nil
}

func (t *acpTurn) addChunk(update []byte) error {
	var chunk struct {
		MessageID string
		Content   struct{ Type, Text string }
	}
	if err := decode(update, &chunk); err != nil || chunk.Content.Type != "text" {
		return err
	}
	text := chunk.Content.Text
	// The Codex bridge gives the model's text an id, and its own a blank line at the end instead.
	hasText := strings.TrimSpace(text) != ""
	isNotice := hasText && chunk.MessageID == "" && strings.HasSuffix(text, "\n\n") && (t.isCodex || t.messageID != "")
	if isNotice && harmlessNotice.MatchString(text) {
		return nil
	}
	idChanged := chunk.MessageID != "" && t.messageID != "" && chunk.MessageID != t.messageID
	if idChanged || t.isCodex && (isNotice || t.notice != "" && chunk.MessageID != "") {
		t.endMessage()
	}
	if isNotice {
		t.notice = text
	} else if hasText {
		t.notice = ""
	}
	t.messageID = cmp.Or(chunk.MessageID, t.messageID)
	_, err := t.message.Write([]byte(text))
	return err
}

func (t *acpTurn) endMessage() {
	if text := t.message.text.String(); strings.TrimSpace(text) != "" {
		t.earlier = text
	}
	t.events.message("")
	t.message.text.Reset()
}

// finalMessage returns the reply of a turn that the agent says it finished, or the failure that it
// passed off as one.
func (t *acpTurn) finalMessage() (string, error) {
	t.endMessage()
	switch failure := classify(t.notice); {
	case t.broken:
		return "", classify(cmp.Or(t.notice, "its thread ended in an error"))
	case failure.Cause != Failed && !strings.HasSuffix(strings.TrimRight(t.notice, "`\n "), "}"):
		return "", failure
	case t.retries >= geminiRetries:
		return "", &Error{Cause: Unavailable, Message: "the model's stream broke on every try"}
	}
	return t.earlier, nil
}

func (t *acpTurn) addCost(update []byte) {
	var usage struct {
		Cost struct {
			Amount   float64
			Currency string
		}
	}
	if json.Unmarshal(update, &usage) != nil || usage.Cost.Currency != "USD" || usage.Cost.Amount <= 0 {
		return
	}
	t.cost = usage.Cost.Amount
	before := t.spent
	if soFar := before.advance(Usage{CostUSD: t.cost}, Usage{}); soFar.CostUSD > 0 {
		t.events.usage(t.used.Add(soFar))
	}
}

// trackCall notes an update of a tool call, and tells of the call once. Agents announce a call
// before they have its input, so one that is still pending waits for that, or for its request for
// permission.
func (t *acpTurn) trackCall(update []byte, asking bool) *toolCall {
	call := t.policy.track(update)
	hasInput := len(call.Paths) > 0 || describeInput(call.Input) != ""
	if !call.told && (call.Title != "" || asking) && (asking || hasInput || call.status != "pending") {
		call.told = true
		t.events.tool(EventToolCall, call.Kind, call.describe())
	}
	return call
}
