// Package realrunners holds the tests of "make test-runners", which put the tests gates on small
// projects with the real test runners. They build only with the tag "runners".
package realrunners
