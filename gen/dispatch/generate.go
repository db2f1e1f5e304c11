package dispatch

//go:generate go run ../../cmd/envgen generate
