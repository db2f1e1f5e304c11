package workflow

//go:generate go run ../../cmd/envgen generate
