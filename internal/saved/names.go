package saved

import (
	"path/filepath"
	"strings"
)

// The endings of the files that jobs write beside a raster, after its stem.
const (
	StatsEnding      = ".stats.json"
	ClassesEnding    = ".classes.tif"
	SignaturesEnding = ".signatures.json"
)

// WithEnding replaces the extension of a name.
func WithEnding(name, ending string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + ending
}

// besideStats returns the name of a file that goes with a statistics file.
func besideStats(statsFile, ending string) string {
	return strings.TrimSuffix(WithEnding(statsFile, ""), ".stats") + ending
}

// SampleBeside names the saved sample of a statistics file: a.sample for a.stats.json or a.json.
func SampleBeside(statsFile string) string { return besideStats(statsFile, ".sample") }

// SignaturesBeside names the signatures that a merge writes with a statistics file.
func SignaturesBeside(statsFile string) string { return besideStats(statsFile, SignaturesEnding) }
