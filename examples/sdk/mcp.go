package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/envgen/envgen/examples/sdk/triage"
	"github.com/envgen/envgen/runtime/envelope"
)

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: triage.ContractName, Version: triage.ContractVersion}, nil)
	addTool(server, "triage", triage.ReportKind, triage.VerdictKind, decide)
	return server
}

// decide is the tool's own work. Its report has been validated.
func decide(_ context.Context, report *triage.Report) (*triage.Verdict, error) {
	verdict := &triage.Verdict{Reasoning: "The file's folder names the team.", Team: "search", Priority: triage.VerdictPriorityLater}
	if strings.HasPrefix(report.File, "billing/") {
		verdict.Team = "billing"
	}
	if report.BlocksRelease {
		verdict.Priority = triage.VerdictPriorityNow
	}
	return verdict, nil
}

// addTool serves a function between two kinds. It calls the server's own AddTool, which leaves
// validation to the handler. The generic mcp.AddTool would refuse a faulty call first, with one problem
// and without the shape that a model needs to mend it.
func addTool[In, Out any](
	server *mcp.Server, name string, in *envelope.Kind[In], out *envelope.Kind[Out], do func(context.Context, *In) (*Out, error),
) {
	in = in.WithCorrection(wording("Call " + name + " again."))
	tool := &mcp.Tool{
		Name:         name,
		Description:  in.Doc(),
		InputSchema:  json.RawMessage(in.Schema()),
		OutputSchema: json.RawMessage(out.Schema()),
	}
	server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments := string(request.Params.Arguments)
		if arguments == "" || arguments == "null" {
			arguments = "{}" // A call may leave them out.
		}
		input, err := in.Parse(arguments)
		if err != nil {
			return failure(in.Correction(err)), nil
		}
		output, err := do(ctx, input)
		if err != nil {
			return failure(err.Error()), nil
		}
		text, err := out.Encode(output)
		if err != nil {
			return nil, err // The server broke its own contract, which the model cannot mend.
		}
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(text), Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, nil
	})
}

// failure is a result that the model gets to see.
func failure(message string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: message}}}
}
