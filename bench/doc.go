// Package bench measures envgen beside its peers. It is a module of its own, so that the peers stay
// out of envgen's go.mod. Run it with make bench.
package bench
