// Command sdk uses one contract with three official SDKs: as the input and output of an MCP tool, and
// as structured output from OpenAI and from Anthropic.
//
//	go run . mcp                    serves the tool on stdin and stdout
//	go run . openai MODEL TEXT      needs OPENAI_API_KEY
//	go run . anthropic MODEL TEXT   needs ANTHROPIC_API_KEY
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/openai/openai-go/v3"

	"github.com/envgen/envgen/examples/sdk/triage"
)

// teams stands for names that a real program would learn only at run time.
var teams = []string{"billing", "search"}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	var model chat
	switch {
	case len(args) == 1 && args[0] == "mcp":
		return newServer().Run(ctx, new(mcp.StdioTransport))
	case len(args) == 3 && args[0] == "openai":
		model = &openAIChat{client: openai.NewClient(), model: args[1]}
	case len(args) == 3 && args[0] == "anthropic":
		model = &anthropicChat{client: anthropic.NewClient(), model: args[1]}
	default:
		return errors.New("usage: sdk mcp | sdk openai MODEL TEXT | sdk anthropic MODEL TEXT")
	}
	kind, err := triage.VerdictKind.WithChoices("team", teams...)
	if err != nil {
		return err
	}
	verdict, err := ask(ctx, model, kind, "Triage this bug: "+args[2])
	if err != nil {
		return err
	}
	fmt.Printf("%s takes it %s: %s\n", verdict.Team, verdict.Priority, verdict.Reasoning)
	return nil
}
