// Package workflow is the bundled contract for a driver that routes on the state in each of an agent's turns.
package workflow

//go:generate go run ../../cmd/envgen generate
