package main

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/envgen/envgen/examples/sdk/triage"
)

// wireLog keeps the messages that pass between a client and a server.
type wireLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *wireLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *wireLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func connect(t *testing.T, server *mcp.Server) (*mcp.ClientSession, *wireLog) {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), serverEnd, nil)
	must(t, err)
	wire := new(wireLog)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.LoggingTransport{Transport: clientEnd, Writer: wire}, nil)
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session, wire
}

func call(t *testing.T, session *mcp.ClientSession, arguments string) (text string, isError bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "triage", Arguments: json.RawMessage(arguments)})
	must(t, err)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func TestTheToolPublishesBothSchemasInOrder(t *testing.T) {
	session, wire := connect(t, newServer())
	_, err := session.ListTools(t.Context(), nil)
	must(t, err)
	wantInOrder(t, wire.String(), `"inputSchema"`, `"title":{`, `"file":{`, `"line":{"type":"integer","minimum":1}`, `"blocks_release":{`)
	wantInOrder(t, wire.String(), `"outputSchema"`, `"reasoning":{`, `"team":{`, `"priority":{`, `"duplicate_of":{`)
}

func TestAValidCall(t *testing.T) {
	session, wire := connect(t, newServer())
	text, isError := call(t, session, `{"title": "Totals are off", "file": "billing/sum.go", "blocks_release": "true"}`)
	verdict, err := triage.DecodeVerdict([]byte(text))
	must(t, err)
	if isError || verdict.Team != "billing" || verdict.Priority != triage.VerdictPriorityNow {
		t.Errorf("got %s", text)
	}
	wantInOrder(t, wire.String(), `"structuredContent":`+text)
}

func TestAFaultyCallGetsTheCorrection(t *testing.T) {
	session, _ := connect(t, newServer())
	text, isError := call(t, session, `{"title": "", "line": 7}`)
	if !isError {
		t.Errorf("the call was taken: %s", text)
	}
	wantInOrder(t, text, "title: got 0 characters", "the rule line_needs_file is broken", "This example shows the shape", "Call triage again.")
}

// With go_optional: zero or pointer, the SDK can also infer a schema from the structs. It has the
// fields and their types, and the generated UnmarshalJSON enforces the rest.
func TestTheGenericAddTool(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	handler := func(ctx context.Context, _ *mcp.CallToolRequest, report *triage.Report) (*mcp.CallToolResult, *triage.Verdict, error) {
		verdict, err := decide(ctx, report)
		return nil, verdict, err
	}
	mcp.AddTool(server, &mcp.Tool{Name: "triage"}, handler)
	session, _ := connect(t, server)
	if text, isError := call(t, session, `{"title": "Slow", "file": "a.go", "line": 7, "blocks_release": false}`); isError {
		t.Errorf("a valid call gives %s", text)
	}
	if text, _ := call(t, session, `{"title": "Slow", "line": 7, "blocks_release": false}`); !strings.Contains(text, "line_needs_file") {
		t.Errorf("a call that breaks a rule gives %s", text)
	}
}
