package phases

//go:generate go run ../../cmd/envgen generate
