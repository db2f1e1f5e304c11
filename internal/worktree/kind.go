package worktree

// KindPin names the pin with the kind by which every check of a snapshot goes. A snapshot without
// it can be checked by any kind of its spec.
const KindPin = "kind"
