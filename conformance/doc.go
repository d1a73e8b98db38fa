// Package conformance decides whether an engine does the sort job right.
//
// A Go engine's own test needs one call, [Test]. [Suite.Run] takes any mix of
// Go engines and outside programs, and returns a [Report].
//
// Most cases are text files, embedded from the cases folder, that run as whole
// jobs. Their goldens come from recordings of Hadoop or from a naive reference
// sort, never from an engine. The "contract" group calls a Go engine directly
// and holds it to the promises in the comments of package engines.
package conformance

// Version names this set of cases. It rises when a case is added or changed.
const Version = "2"
