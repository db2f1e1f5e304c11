//go:build agents

package realagents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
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
	// broken cuts the stream off after the text, before the events that finish it.
	broken bool
	// before runs when the request arrives. The answer waits for it.
	before func(*http.Request)
}

// api is one vendor's way to stream an answer.
type api struct {
	events func(number int, next move) []object
	// closing is how many of the events come after the text.
	closing int
}

func apiAt(path string) (api, bool) {
	_, method, _ := strings.Cut(path, ":")
	found, ok := map[string]api{
		"/v1/messages": {anthropicEvents, 3}, "/v1/responses": {openAIEvents, 1}, "streamGenerateContent": {geminiEvents, 1},
	}[cmp.Or(method, path)]
	return found, ok
}

// model is a scripted stand-in for the Anthropic, OpenAI and Gemini APIs.
type model struct {
	t        *testing.T
	mu       sync.Mutex
	moves    []move
	requests []string
}

// Each answer reports this usage.
const inputTokens, outputTokens = 100, 10

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api, known := apiAt(r.URL.Path)
	body, err := io.ReadAll(r.Body)
	if !known || err != nil {
		http.NotFound(w, r)
		return
	}
	number, next := m.next(string(body))
	if next.before != nil {
		next.before(r)
	}
	if next.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(next.status)
		fmt.Fprint(w, marshal(object{"type": "error", "error": object{"type": "api_error", "code": next.status, "message": "the scripted API refuses"}}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	events := api.events(number, next)
	if next.broken {
		events = events[:len(events)-api.closing]
	}
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", marshal(event))
	}
}

// sideRequest matches what the ACP bridges ask beside the session: a title, and a next prompt to suggest.
var sideRequest = regexp.MustCompile(`"required":\["title"\]|"tools":\[\]|\[SUGGESTION MODE`)

// next repeats a failure at the end of the script for as long as the agent retries.
func (m *model) next(request string) (int, move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if sideRequest.MatchString(request) {
		return 0, move{text: `{"title": "Hello"}`}
	}
	m.requests = append(m.requests, request)
	if len(m.moves) == 0 {
		m.t.Errorf("request %d is past the end of the script: ...%.600s", len(m.requests), request[max(0, strings.LastIndex(request, `"role":"user"`)):])
		return 0, move{status: http.StatusBadRequest}
	}
	next := m.moves[0]
	if fails := next.status != 0 || next.broken; !fails || len(m.moves) > 1 {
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

// lastTexts returns all the strings of the last request, decoded.
func (m *model) lastTexts() string {
	var texts strings.Builder
	decoder := json.NewDecoder(strings.NewReader(m.lastRequest()))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		fmt.Fprintln(&texts, token)
	}
	return texts.String()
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
	id, messageID := fmt.Sprint("resp_", number), fmt.Sprint("msg_", number)
	events := []object{{"type": "response.created", "response": object{"id": id}}}
	item := object{"type": "message", "role": "assistant", "id": messageID, "content": []object{{"type": "output_text", "text": next.text}}}
	if next.tool != "" {
		item = object{"type": "function_call", "call_id": fmt.Sprint("call_", number), "name": next.tool, "arguments": marshal(next.input)}
	} else {
		events = append(events,
			object{"type": "response.output_item.added", "item": object{"type": "message", "role": "assistant", "id": messageID, "content": []object{}}},
			object{"type": "response.output_text.delta", "item_id": messageID, "delta": next.text})
	}
	return append(events, object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": id, "usage": object{
			"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
		}}})
}

func geminiEvents(_ int, next move) []object {
	parts := []object{{"text": next.text}}
	if next.tool != "" {
		parts = append(parts, object{"functionCall": object{"name": next.tool, "args": next.input}})
	}
	return []object{
		{"candidates": []object{{"content": object{"role": "model", "parts": parts}}}},
		{"candidates": []object{{"content": object{"role": "model", "parts": []object{{"text": ""}}}, "finishReason": "STOP"}}, "usageMetadata": object{
			"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": inputTokens + outputTokens,
		}},
	}
}

func marshal(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
