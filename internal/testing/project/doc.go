// Package project has no code. Its tests hold the project as a whole to what the manual says: the
// commands that it shows, the directions of imports, and what must keep working in later releases.
package project
