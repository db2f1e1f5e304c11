// Package audit reads and writes the envelopes that agents end their turns with.
package audit

//go:generate go run ../../../cmd/envgen generate
