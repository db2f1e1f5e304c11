package agent

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/envgen/envgen/internal/system/proc"
)

// JSON-RPC's error codes, and ACP's for a missing login.
const (
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
	codeAuthRequired   = -32000
)

// farewell is how long an agent has to save its session before it is ended.
const farewell = 500 * time.Millisecond

type rpcMessage struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// rpcHandler is called for one message at a time, in the order they came, and nothing more is read
// meanwhile. So a burst needs no queue, and a response is never seen ahead of a notification.
type rpcHandler interface {
	notified(method string, params []byte) error
	asked(method string, params []byte) (any, *rpcError)
	// answered marks the place of a response among the notifications.
	answered()
}

// rpcConn is JSON-RPC 2.0 with a child process, one message a line and one call at a time.
type rpcConn struct {
	handler rpcHandler
	process *proc.Process
	// alive ends when the process is told to.
	alive  context.Context
	end    context.CancelFunc
	output *trippingWriter
	stderr *proc.Tail
	// outbox keeps the reader from blocking on an agent that is itself blocked writing. Nil closes stdin.
	outbox chan []byte

	mu       sync.Mutex
	lastID   int
	response chan rpcMessage
}

func (s *state) dial(ctx context.Context, turn Turn, handler rpcHandler) (*rpcConn, error) {
	cmd, stderr := s.command(turn, s.Args)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, &Error{Cause: NotStarted, Err: err}
	}
	c := &rpcConn{handler: handler, stderr: stderr, outbox: make(chan []byte, 256)}
	c.alive, c.end = context.WithCancel(context.WithoutCancel(ctx))
	c.output = &trippingWriter{to: &lineWriter{limit: s.MaxBytes, each: c.receive}, trip: c.end}
	cmd.Stdout = c.output
	if c.process, err = start(c.alive, cmd); err != nil {
		c.end()
		_ = stdin.Close()
		return nil, err
	}
	go c.write(stdin)
	return c, nil
}

// write empties the outbox. A write fails only if the agent has gone, which call reports.
func (c *rpcConn) write(stdin io.WriteCloser) {
	for {
		select {
		case line := <-c.outbox:
			if line == nil {
				_ = stdin.Close()
			}
			_, _ = stdin.Write(line)
		case <-c.process.Done():
			return
		}
	}
}

func (c *rpcConn) post(ctx context.Context, message rpcMessage) {
	message.Version = "2.0"
	select {
	case c.outbox <- append(encode(message), '\n'):
	case <-ctx.Done():
	case <-c.alive.Done():
	}
}

// encode is for our own messages, which always marshal.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func (c *rpcConn) receive(line []byte) error {
	var header struct{ JSONRPC string }
	if err := decode(line, &header); err != nil || header.JSONRPC == "" {
		return err // An object that is not JSON-RPC is a log line.
	}
	var message rpcMessage
	if err := decode(line, &message); err != nil {
		return err
	}
	switch {
	case message.Method == "":
		c.deliver(message)
	case message.ID == nil:
		return c.handler.notified(message.Method, message.Params)
	default:
		response := rpcMessage{ID: message.ID}
		var result any
		if result, response.Error = c.handler.asked(message.Method, message.Params); response.Error == nil {
			response.Result = encode(result)
		}
		c.post(c.alive, response)
	}
	return nil
}

func (c *rpcConn) deliver(message rpcMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// An agent that could not read a request answers with an error that has no id.
	unread := message.Error != nil && (message.ID == nil || string(message.ID) == "null")
	if c.response != nil && (unread || string(message.ID) == strconv.Itoa(c.lastID)) {
		c.handler.answered()
		c.response <- message
		c.response = nil
	}
}

// call sends a request and decodes its result.
func (c *rpcConn) call(ctx context.Context, method string, params, result any) error {
	response := make(chan rpcMessage, 1)
	c.mu.Lock()
	c.lastID++
	id := encode(c.lastID)
	c.response = response
	c.mu.Unlock()
	c.post(ctx, rpcMessage{ID: id, Method: method, Params: encode(params)})

	var message rpcMessage
	select {
	case message = <-response:
	case <-ctx.Done():
		if len(response) == 0 {
			return ctx.Err()
		}
		message = <-response
	case <-c.process.Done():
		if len(response) == 0 {
			return c.exitError(method)
		}
		message = <-response
	}
	switch failure := message.Error; {
	case failure != nil && failure.Code == codeAuthRequired && strings.Contains(strings.ToLower(failure.Message), "auth"):
		return &Error{Cause: Unauthorized, Message: brief(failure.Message, stderrTail)}
	case failure != nil:
		return classifyStatus(failure.Code, join(method, join(failure.Message, string(failure.Data))))
	case result == nil, message.Result == nil:
		return nil
	}
	return decode(message.Result, result)
}

// awaitResponse waits for the answer to a call that was given up.
func (c *rpcConn) awaitResponse(ctx context.Context) {
	c.mu.Lock()
	response := c.response
	c.mu.Unlock()
	if response != nil {
		select {
		case <-response:
		case <-ctx.Done():
		case <-c.process.Done():
		}
	}
}

func (c *rpcConn) exitError(method string) error {
	if c.output.err != nil {
		return c.output.err
	}
	failure := classify(join("it exited without answering "+method, strings.TrimSpace(c.stderr.String())))
	failure.Err = c.process.Wait()
	return failure
}

func (c *rpcConn) exited() bool {
	select {
	case <-c.process.Done():
		return true
	default:
		return false
	}
}

// close lets the agent read what is in the outbox and leave by itself, then ends its tree.
func (c *rpcConn) close() {
	select {
	case c.outbox <- nil:
	default:
	}
	select {
	case <-c.process.Done():
	case <-time.After(farewell):
	}
	c.end()
	c.process.Close()
}
