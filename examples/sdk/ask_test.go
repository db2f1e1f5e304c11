package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"

	"github.com/envgen/envgen/examples/sdk/triage"
	"github.com/envgen/envgen/runtime/envelope"
)

// provider is a real SDK's client, and what its service would answer.
type provider struct {
	chat func(url string) chat
	// response has the reason for stopping, and then the model's text as a JSON string.
	response           string
	finished, cutShort string
	// onTheWire has parts of the first request, in order.
	onTheWire []string
}

var providers = map[string]provider{
	"openai": {
		chat: func(url string) chat {
			return &openAIChat{client: openai.NewClient(openaioption.WithBaseURL(url), openaioption.WithAPIKey("test")), model: "m"}
		},
		response: `{"id": "r", "status": %q, "output": [{"type": "message", "content": [{"type": "output_text", "text": %s}]}]}`,
		finished: "completed", cutShort: "incomplete",
		onTheWire: []string{
			`"reasoning":{`, `"team":{`, `"enum":["billing","search"]`, `"priority":{`, `"duplicate_of":{`, `{"type":"null"}`,
			`"required":["reasoning","team","priority","duplicate_of"]`,
		},
	},
	"anthropic": {
		chat: func(url string) chat {
			return &anthropicChat{client: anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("test")), model: "m"}
		},
		response: `{"id": "r", "role": "assistant", "stop_reason": %q, "content": [{"type": "text", "text": %s}]}`,
		finished: "end_turn", cutShort: "max_tokens",
		onTheWire: []string{
			`"reasoning":{`, `"team":{`, `"enum":["billing","search"]`, `"priority":{`, `"duplicate_of":{`,
			`"required":["reasoning","team","priority"]`,
		},
	},
}

// askMock asks a service on loopback that gives the answers in turn, and then the last one again.
func askMock(t *testing.T, p provider, stop string, answers ...string) (verdict *triage.Verdict, requests []string, err error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		var body bytes.Buffer
		if err := json.Compact(&body, sent); err != nil {
			t.Error(err)
		}
		text, _ := json.Marshal(answers[min(len(requests), len(answers)-1)])
		requests = append(requests, body.String())
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, p.response, stop, text)
	}))
	kind, err := triage.VerdictKind.WithChoices("team", teams...)
	must(t, err)
	verdict, err = ask(t.Context(), p.chat(server.URL), kind, "Totals are off.")
	server.Close()
	return verdict, requests, err
}

const (
	// Anthropic cannot enforce a minimum, so a model can get this past the schema.
	faulty = `{"reasoning": "Sums.", "team": "billing", "priority": "now", "duplicate_of": 0}`
	// OpenAI has no optional fields, and its models write null for one.
	mended = `{"reasoning": "Sums.", "team": "billing", "priority": "now", "duplicate_of": null}`
)

func TestStructuredOutput(t *testing.T) {
	for name, p := range providers {
		t.Run(name, func(t *testing.T) {
			verdict, requests, err := askMock(t, p, p.finished, faulty, mended)
			must(t, err)
			want := triage.Verdict{Reasoning: "Sums.", Team: "billing", Priority: triage.VerdictPriorityNow}
			if *verdict != want || len(requests) != 2 {
				t.Fatalf("got %+v after %d requests", verdict, len(requests))
			}
			wantInOrder(t, requests[0], p.onTheWire...)
			wantInOrder(t, requests[1], "duplicate_of: got 0; expected", "Answer again.")
		})
	}
}

func TestAnAnswerThatWasCutShortIsNeverTaken(t *testing.T) {
	for name, p := range providers {
		if _, requests, err := askMock(t, p, p.cutShort, mended); !errors.Is(err, envelope.ErrCutOff) || len(requests) != 4 {
			t.Errorf("%s gives %v after %d requests", name, err, len(requests))
		}
	}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%s is missing, or out of order, in\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
