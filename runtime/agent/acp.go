package agent

import (
	"context"
	"fmt"
)

const acpVersion = 1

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
	d.client.beginTurn(d.SessionID)
	var result struct{ StopReason string }
	err := d.conn.call(ctx, "session/prompt", object{
		"sessionId": d.SessionID,
		"prompt":    []object{{"type": "text", "text": turn.withSystem()}},
	}, &result)
	text, cost := d.client.endTurn()
	reply := Reply{Text: text, Usage: d.spent.advance(Usage{CostUSD: cost}, Usage{})}
	if ctx.Err() != nil {
		d.cancel()
		return reply, ctx.Err()
	}
	if err != nil {
		return reply, err
	}
	switch result.StopReason {
	case "end_turn":
		return reply, nil
	case "max_tokens", "max_turn_requests", "cancelled":
		return reply, &Error{Cause: CutShort, Message: result.StopReason}
	case "refusal":
		return reply, &Error{Cause: Failed, Message: "the model refused"}
	}
	return reply, &Error{Cause: BadOutput, Message: fmt.Sprintf("unknown stop reason %q", brief(result.StopReason, 100))}
}

func (d *acpDriver) connect(ctx context.Context, turn Turn) (err error) {
	dir := turn.Dir
	d.client = &acpClient{state: d.state, dir: dir}
	if d.conn, err = d.dial(ctx, turn, d.client); err != nil {
		return err
	}
	var hello struct {
		ProtocolVersion   int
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
	params := object{"cwd": dir, "mcpServers": []object{}}
	if d.SessionID == "" {
		var created struct{ SessionID string }
		if err := d.conn.call(ctx, "session/new", params, &created); err != nil {
			return err
		}
		if d.SessionID = created.SessionID; d.SessionID == "" {
			return &Error{Cause: BadOutput, Message: "session/new named no session"}
		}
		return nil
	}
	params["sessionId"] = d.SessionID
	switch can := hello.AgentCapabilities; {
	case can.SessionCapabilities.Resume != nil:
		return d.conn.call(ctx, "session/resume", params, nil)
	case can.LoadSession:
		return d.conn.call(ctx, "session/load", params, nil)
	}
	return &Error{Cause: Failed, Message: fmt.Sprintf("it cannot resume session %q: it offers neither session/resume nor session/load", d.SessionID)}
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
