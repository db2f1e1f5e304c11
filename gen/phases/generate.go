// Package phases is the bundled contract for pipelines whose agents plan, build and review in phases.
package phases

//go:generate go run ../../cmd/envgen generate
