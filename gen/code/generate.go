// Package code is the bundled contract for one coding task and its review, judged by the project's tests.
package code

//go:generate go run ../../cmd/envgen generate
