// Package triage is the contract that the example uses with each SDK.
package triage

//go:generate go -C ../../.. run ./cmd/envgen generate --spec examples/sdk/triage/envgen.yaml
