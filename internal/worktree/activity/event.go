// Package activity tells who made a change from what an agent's tools did, and when.
//
// The hook appends each of its host's tool events to the session's [Log]. At a stop, a [Witness]
// holds the time of each changed file against the logs of all the sessions in the repository.
package activity

import "time"

// Type says what happened.
type Type string

// The types of event. Calls of tools that only read are not logged.
const (
	// Start comes before a tool call, and before any permission dialog about it.
	Start Type = "start"
	// Dialog says that a call is waiting for the person's permission. No event marks the approval.
	Dialog Type = "dialog"
	// End comes after a call that ran.
	End Type = "end"
	// Over says that a call is over without saying that it ran, as for one that was denied.
	Over Type = "over"
	// Interrupt is the person's Esc.
	Interrupt Type = "interrupt"
	// Stop is the end of a turn. It lists the background tasks that still run.
	Stop Type = "stop"
	// TaskEnd says that a background task has ended.
	TaskEnd Type = "task_end"
	// Schedule says that the agent has asked for a prompt to be sent to it later.
	Schedule Type = "schedule"
)

// Event is one line of a log. It holds no command and no content, since those can have secrets.
type Event struct {
	Type Type `json:"type"`
	// At is the time by the file system's clock. Log.Add sets it.
	At time.Time `json:"at"`
	// Call pairs the events of one call. Calls that run at once may share it, and a Dialog may lack it.
	Call string `json:"call,omitempty"`
	// Input is a digest of the tool's name and input, by which a Dialog finds its call.
	Input string `json:"input,omitempty"`
	// Checkout is the top of the checkout that the agent was in. A repository's worktrees share the logs.
	Checkout string `json:"checkout,omitempty"`
	// Subagent marks a call that can go on after the main agent has stopped.
	Subagent bool `json:"subagent,omitempty"`

	// IsEdit tells an edit tool, which writes only the Paths, from a command, which may write anything.
	IsEdit bool `json:"edit,omitempty"`
	// Paths are absolute, with their links resolved.
	Paths []string `json:"paths,omitempty"`
	// Failed marks the End of an edit that could not be applied.
	Failed bool `json:"failed,omitempty"`
	// Took is how long the call ran, if its End says so.
	Took time.Duration `json:"took,omitempty"`

	// Task names the background task that an End has left running, or that has ended.
	Task string `json:"task,omitempty"`
	// Tasks are the background tasks that run at a Stop.
	Tasks []string `json:"tasks,omitempty"`
	// Lingers says that something may run on of which no event will tell: a child that a command
	// left behind, or at a Stop or an Interrupt the commands that have had no End.
	Lingers bool `json:"lingers,omitempty"`

	// Prompts has a digest of each prompt that is scheduled. A Stop lists all of them if KnowsPrompts is set.
	Prompts      []string `json:"prompts,omitempty"`
	KnowsPrompts bool     `json:"knows_prompts,omitempty"`

	// Listings has the watched folders that have changed since the event before. Log.Add sets it.
	Listings []Listing `json:"listings,omitempty"`
}
