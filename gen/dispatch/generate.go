// Package dispatch is the bundled contract for handing work to sub-agents.
package dispatch

//go:generate go run ../../cmd/envgen generate
