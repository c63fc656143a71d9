package flags

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/cluster"
	"pcraster/pipeline"
)

// Sampling limits a fit to a sample.
func Sampling() []cli.Flag {
	return []cli.Flag{
		Text("sample", "fit on `N` valid pixels, spread evenly (default: all; 50000 for classes)"),
		Text("seed", "`N` chooses another sample and other starts (default: 0)"),
	}
}

// Clustering is for finding classes.
func Clustering() []cli.Flag {
	return []cli.Flag{
		Text("classes", "find `N` classes, or let the data choose within a range such as 5-12"),
		Text("iterations", "refine the classes at most `N` times (default: 100)"),
		Text("convergence", "stop when this `SHARE` of the sample keeps its class (default: 99.9%)"),
		Text("min-class-size", "dissolve classes of fewer than `N` sampled pixels (default: 20)"),
	}
}

// Labelling is for giving each pixel its class.
func Labelling() []cli.Flag {
	return []cli.Flag{
		OneOf("rule", "label by `RULE`: likelihood (default), distance, mahalanobis, angle, or echo for whole fields",
			cluster.Rules.Names()...),
		File("priors", "`KIND`: equal (default), sample, or a file of 'id probability' lines", "equal", "sample"),
		Text("reject", "leave this outermost `FRACTION` of each class unclassified"),
		File("confidence", "also write levels from 1 (surest) to 14 to `FILE`"),
		File("probability", "also write a band of probabilities for each class to `FILE`"),
		File("legend", "also write the classes to `FILE`.csv, to fill in for 'classes edit'"),
	}
}

// Signatures names a signature file.
func Signatures(usage string) []cli.Flag { return []cli.Flag{File("signatures", usage)} }

// Sampling reads the flags of [Sampling].
func (o *Reader) Sampling() pipeline.Sampling {
	return pipeline.Sampling{Size: Parsed(o, "sample", countWithin(2, math.MaxInt32)),
		Seed: uint64(Parsed(o, "seed", countWithin(0, math.MaxInt)))}
}

// Clustering reads the flags of [Clustering].
func (o *Reader) Clustering() pipeline.Clustering {
	classes := Parsed(o, "classes", func(text string) (bounds [2]int, err error) {
		first, last, isRange := strings.Cut(text, "-")
		if bounds[0], err = countWithin(1, cluster.MaxClasses)(first); err == nil && isRange {
			bounds[1], err = countWithin(bounds[0], cluster.MaxClasses)(last)
		}
		return bounds, err
	})
	return pipeline.Clustering{
		Classes: classes[0], MaxClasses: classes[1], Iterations: Parsed(o, "iterations", countWithin(1, 1_000_000)),
		MinClassSize: Parsed(o, "min-class-size", countWithin(1, math.MaxInt32)),
		Convergence: Parsed(o, "convergence", func(text string) (float64, error) {
			share, err := ParseFraction(text)
			if err != nil { // GRASS and ENVI take a bare percentage
				share, err = ParseFraction(text + "%")
			}
			if err != nil || share == 0 {
				err = fmt.Errorf("%q is not a share such as 99.9%% or 0.999", text)
			}
			return share, err
		}),
	}
}

// Labelling reads the flags of [Labelling].
func (o *Reader) Labelling() pipeline.Labelling {
	return pipeline.Labelling{
		Rule: Parsed(o, "rule", cluster.Rules.Parse), Priors: o.String("priors"), Reject: Parsed(o, "reject", ParseFraction),
		Confidence: o.String("confidence"), Probability: o.String("probability"),
	}
}

// NeedClasses refuses those flags without --classes, in a command where that is optional.
func (o *Reader) NeedClasses(flags []cli.Flag) {
	for _, flag := range flags {
		if name := flag.Names()[0]; o.IsSet(name) && !o.IsSet("classes") {
			o.Refuse("--%s needs --classes", name)
		}
	}
}

// ParseFraction reads "0.01" or "1%".
func ParseFraction(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(number, 64)
	if isPercent {
		v /= 100
	}
	if err != nil || !(v >= 0 && v <= 1) {
		return 0, fmt.Errorf("%q is not a fraction such as 0.01 or 1%%", text)
	}
	return v, nil
}

// Map is for the commands that read a class raster: the flags of [Scene] that cannot blend its values.
func Map() []cli.Flag {
	return append([]cli.Flag{Text("bands", "the `BAND` that holds the classes, if there are several")},
		slices.DeleteFunc(Scene(), func(flag cli.Flag) bool {
			return slices.Contains([]string{"clouds", "resolution", "resampling"}, flag.Names()[0])
		})...)
}

// Within reads a flag that is a whole number, or returns 0 if it was not given.
func (o *Reader) Within(name string, least, most int) int {
	return Parsed(o, name, countWithin(least, most))
}
