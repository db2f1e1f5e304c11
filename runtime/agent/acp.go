package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const acpVersion = 1

// maxRefusals bounds how often in a turn an agent that stopped at a refusal is told to go on.
const maxRefusals = 8

type object = map[string]any

// acpDriver keeps one agent process for the whole session.
type acpDriver struct {
	*state
	spent  meter
	conn   *rpcConn
	client *acpClient
}

func (d *acpDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	if d.conn != nil && (d.conn.exited() || d.client.dir != turn.Dir) {
		d.disconnect()
	}
	if d.conn == nil {
		if err := d.connect(ctx, turn); err != nil {
			d.disconnect()
			return Reply{}, err
		}
	}
	// The process may have been started in an earlier phase, which has a ledger of its own.
	if err := d.conn.process.Adopt(ctx); err != nil {
		return Reply{}, &Error{Cause: NotStarted, Err: err}
	}
	var used Usage
	for text, refusals := turn.withSystem(), 0; ; refusals++ {
		progress := d.client.beginTurn(ctx, turn.control(), d.spent, used)
		result, err := d.prompt(ctx, text)
		used = used.Add(result.usage(d.client.agent))
		if progress.cost > 0 {
			used = used.Add(d.spent.advance(Usage{CostUSD: progress.cost}, Usage{}))
		}
		// The Codex bridge's only way to refuse an edit also stops the model, to be told what to do instead.
		if err == nil && result.StopReason == "cancelled" && progress.refused != "" && refusals < maxRefusals {
			text = fmt.Sprintf("Permission was refused for %q. Go on without it, or say that the task cannot be done.", progress.refused)
			continue
		}
		if err := cmp.Or(err, result.failure()); err != nil {
			return Reply{Usage: used}, err
		}
		text, err = progress.finalMessage()
		return Reply{Text: text, Usage: used}, err
	}
}

func (d *acpDriver) prompt(ctx context.Context, text string) (result acpResult, err error) {
	err = d.conn.call(ctx, "session/prompt", object{"sessionId": d.SessionID, "prompt": []object{{"type": "text", "text": text}}}, &result)
	d.client.endTurn()
	if err != nil && ctx.Err() != nil {
		d.cancel()
	}
	return result, err
}

// acpResult is the answer to a prompt.
type acpResult struct {
	StopReason string
	// Usage is not yet a stable part of the protocol, so a shape that we do not know is no error.
	Usage json.RawMessage
}

func (r acpResult) failure() error {
	switch r.StopReason {
	case "end_turn":
		return nil
	case "max_tokens", "max_turn_requests", "cancelled":
		return &Error{Cause: CutShort, Message: r.StopReason}
	case "refusal":
		return &Error{Cause: Failed, Message: "the model refused"}
	}
	return &Error{Cause: BadOutput, Message: fmt.Sprintf("unknown stop reason %q", brief(r.StopReason, 100))}
}

// usage returns the turn's tokens. Agents differ on what each count includes, and the total tells.
func (r acpResult) usage(agent string) Usage {
	var n struct{ InputTokens, OutputTokens, CachedReadTokens, CachedWriteTokens, ThoughtTokens, TotalTokens int64 }
	if json.Unmarshal(r.Usage, &n) != nil || n.InputTokens+n.OutputTokens <= 0 {
		return Usage{Unknown: true}
	}
	input := n.InputTokens + n.CachedReadTokens + n.CachedWriteTokens
	if n.TotalTokens > 0 && n.TotalTokens < input+n.OutputTokens {
		input = n.InputTokens // The cache was in it already.
	}
	output := max(n.OutputTokens, n.TotalTokens-input)
	if strings.Contains(agent, "gemini") {
		output = n.OutputTokens + n.ThoughtTokens // Its total leaves the thinking out.
	}
	return Usage{InputTokens: input, CachedInputTokens: n.CachedReadTokens, OutputTokens: output}
}

func (d *acpDriver) connect(ctx context.Context, turn Turn) (err error) {
	d.client = &acpClient{state: d.state, dir: turn.Dir}
	if d.conn, err = d.dial(ctx, turn, d.client); err != nil {
		return err
	}
	var hello struct {
		ProtocolVersion   int
		AgentInfo         struct{ Name string }
		AgentCapabilities struct {
			LoadSession         bool
			SessionCapabilities struct{ Resume *struct{} }
		}
	}
	// With no capabilities on our side, the agent reads, writes and runs things itself.
	if err := d.conn.call(ctx, "initialize", object{"protocolVersion": acpVersion, "clientCapabilities": object{}}, &hello); err != nil {
		return err
	}
	if hello.ProtocolVersion != acpVersion {
		return &Error{Cause: BadOutput, Message: fmt.Sprintf("it speaks protocol %d, and envgen speaks %d", hello.ProtocolVersion, acpVersion)}
	}
	d.client.agent = strings.ToLower(hello.AgentInfo.Name)

	method, params := "session/new", object{"cwd": turn.Dir, "mcpServers": []object{}}
	switch can := hello.AgentCapabilities; {
	case d.SessionID == "":
	case can.SessionCapabilities.Resume != nil:
		method, params["sessionId"] = "session/resume", d.SessionID
	case can.LoadSession:
		method, params["sessionId"] = "session/load", d.SessionID
	default:
		return &Error{Cause: Failed, Message: fmt.Sprintf("it cannot resume session %q: it offers neither session/resume nor session/load", d.SessionID)}
	}
	var session struct {
		SessionID string
		Modes     acpModes
	}
	if err := d.conn.call(ctx, method, params, &session); err != nil {
		return err
	}
	if d.SessionID = cmp.Or(d.SessionID, session.SessionID); d.SessionID == "" {
		return &Error{Cause: BadOutput, Message: "session/new named no session"}
	}
	d.events.session(d.SessionID)
	if mode := session.Modes.asking(); mode != "" {
		return d.conn.call(ctx, "session/set_mode", object{"sessionId": d.SessionID, "modeId": mode}, nil)
	}
	return nil
}

// The protocol does not say what a mode means. These are the ids in which the Claude and Codex
// bridges and Gemini CLI approve their own actions, and those in which they ask.
var (
	selfApprovingModes = []string{"acceptEdits", "auto", "bypassPermissions", "workspace-write", "agent", "agent-full-access", "autoEdit", "yolo"}
	askingModes        = []string{"default", "read-only"}
)

type acpModes struct {
	CurrentModeID  string
	AvailableModes []struct{ ID string }
}

// asking returns the mode to change to so that the agent asks for permission, if there is a need and a way.
func (m acpModes) asking() string {
	for _, mode := range m.AvailableModes {
		if slices.Contains(selfApprovingModes, m.CurrentModeID) && slices.Contains(askingModes, mode.ID) {
			return mode.ID
		}
	}
	return ""
}

func (d *acpDriver) cancel() {
	ctx, stop := context.WithTimeout(context.Background(), farewell)
	defer stop()
	d.conn.post(ctx, rpcMessage{Method: "session/cancel", Params: encode(object{"sessionId": d.SessionID})})
	d.conn.awaitResponse(ctx)
	d.disconnect()
}

func (d *acpDriver) disconnect() {
	if d.conn != nil {
		d.conn.close()
		d.conn = nil
	}
}
