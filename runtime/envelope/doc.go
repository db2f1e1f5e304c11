// Package envelope reads the typed JSON that an agent ends its turn with.
//
// A generated package has one [Kind] for each kind of its contract. [Kind.Parse] finds the envelope
// in a reply, repairs the slips that have one reading, and validates it; [Kind.Decode] reads one
// JSON document exactly as the schema says. Both refuse with an [*Error], which [Kind.Correction]
// turns into a message for the agent.
//
// This package and those below it import only the standard library.
//
// # For generated code only
//
// Codec, Description, Describe, NewKind and the SupportsGeneratedCode constants are exported for the
// code that envgen generates, and so are the packages wire, shape and jsontree. They stay as that code
// needs them, but a program should not call them.
package envelope
