// Package stress holds only tests. They build the program and run it as users do, while they kill it, fail its
// writes, cut its inputs and lower its limits. `go test` tries a few cases of each kind, and `make stress` all.
//
// The program is built without the test's tags, so the tests are left out where they would only repeat themselves.
package stress
