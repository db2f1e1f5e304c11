//go:build agents

package realagents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

// move is what the model does with one request: it fails with an HTTP status, calls a tool or speaks.
type move struct {
	status int
	tool   string
	input  object
	text   string
}

// model is a scripted stand-in for the Anthropic and OpenAI APIs.
type model struct {
	t        *testing.T
	mu       sync.Mutex
	moves    []move
	requests []string
}

// Each answer reports this usage.
const inputTokens, outputTokens = 100, 10

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := map[string]func(int, move) []object{"/v1/messages": anthropicEvents, "/v1/responses": openAIEvents}[r.URL.Path]
	body, err := io.ReadAll(r.Body)
	if answer == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	number, next := m.next(string(body))
	if next.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(next.status)
		fmt.Fprint(w, marshal(object{"type": "error", "error": object{"type": "api_error", "message": "the scripted API refuses"}}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range answer(number, next) {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], marshal(event))
	}
}

// next repeats an error for as long as the agent retries.
func (m *model) next(request string) (int, move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	if len(m.moves) == 0 {
		m.t.Errorf("request %d is past the end of the script: ...%s", len(m.requests), request[max(0, len(request)-500):])
		return 0, move{status: http.StatusBadRequest}
	}
	next := m.moves[0]
	if next.status == 0 {
		m.moves = m.moves[1:]
	}
	return len(m.requests), next
}

func (m *model) script(moves ...move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.moves = moves
}

func (m *model) lastRequest() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.requests) == 0 {
		m.t.Fatal("the model was never asked")
	}
	return m.requests[len(m.requests)-1]
}

// wantHistory checks that the last request held the texts, which shows that they were all in one session.
func (m *model) wantHistory(texts ...string) {
	m.t.Helper()
	for _, text := range texts {
		if !strings.Contains(m.lastRequest(), text) {
			m.t.Errorf("the model's last request lacks %q", text)
		}
	}
}

func anthropicEvents(number int, next move) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": next.text}, "end_turn"
	if next.tool != "" {
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", number), "name": next.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": marshal(next.input)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", number), "type": "message", "role": "assistant", "model": "scripted", "content": []object{},
			"usage": object{"input_tokens": inputTokens, "output_tokens": 0},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": outputTokens}},
		{"type": "message_stop"},
	}
}

func openAIEvents(number int, next move) []object {
	item := object{"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", number), "content": []object{{"type": "output_text", "text": next.text}}}
	if next.tool != "" {
		item = object{"type": "function_call", "call_id": fmt.Sprint("call_", number), "name": next.tool, "arguments": marshal(next.input)}
	}
	id := fmt.Sprint("resp_", number)
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": object{
			"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
		}}},
	}
}

func marshal(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
