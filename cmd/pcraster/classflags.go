package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/cluster"
	"pcraster/pipeline"
)

func samplingFlags() []cli.Flag {
	return []cli.Flag{
		text("sample", "fit on `N` valid pixels, spread evenly (default: all; 50000 for classes)"),
		text("seed", "`N` chooses another sample and other starts (default: 0)"),
	}
}

func clusteringFlags() []cli.Flag {
	return []cli.Flag{
		text("classes", "find `N` classes, or let the data choose within a range such as 5-12"),
		text("iterations", "refine the classes at most `N` times (default: 100)"),
		text("convergence", "stop when this `SHARE` of the sample keeps its class (default: 99.9%)"),
		text("min-class-size", "dissolve classes of fewer than `N` sampled pixels (default: 20)"),
	}
}

func labellingFlags() []cli.Flag {
	return []cli.Flag{
		text("rule", "label by `RULE`: likelihood (default), distance, mahalanobis or angle"),
		text("priors", "`KIND`: equal (default), sample, or a file of 'id probability' lines"),
		text("reject", "leave this outermost `FRACTION` of each class unclassified"),
		text("confidence", "also write levels from 1 (surest) to 14 to `FILE`"),
		text("probability", "also write a band of posteriors for each class to `FILE`"),
	}
}

func signaturesFlag(usage string) []cli.Flag { return []cli.Flag{text("signatures", usage)} }

func (o *options) sampling() pipeline.Sampling {
	return pipeline.Sampling{Size: parsed(o, "sample", countWithin(2, math.MaxInt32)), Seed: uint64(parsed(o, "seed", countWithin(0, math.MaxInt)))}
}

func (o *options) clustering() pipeline.Clustering {
	classes := parsed(o, "classes", func(text string) (bounds [2]int, err error) {
		first, last, isRange := strings.Cut(text, "-")
		if bounds[0], err = countWithin(1, cluster.MaxClasses)(first); err == nil && isRange {
			bounds[1], err = countWithin(bounds[0], cluster.MaxClasses)(last)
		}
		return bounds, err
	})
	return pipeline.Clustering{
		Classes: classes[0], MaxClasses: classes[1], Iterations: parsed(o, "iterations", countWithin(1, 1_000_000)),
		MinClassSize: parsed(o, "min-class-size", countWithin(1, math.MaxInt32)),
		Convergence: parsed(o, "convergence", func(text string) (float64, error) {
			share, err := parseFraction(text)
			if err != nil { // GRASS and ENVI take a bare percentage
				share, err = parseFraction(text + "%")
			}
			if err != nil || share == 0 {
				err = fmt.Errorf("%q is not a share such as 99.9%% or 0.999", text)
			}
			return share, err
		}),
	}
}

func (o *options) labelling() pipeline.Labelling {
	l := pipeline.Labelling{
		Rule: parsed(o, "rule", cluster.Rules.Parse), Priors: o.String("priors"), Reject: parsed(o, "reject", parseFraction),
		Confidence: o.String("confidence"), Probability: o.String("probability"),
	}
	if err := l.Check(); err != nil {
		o.refuse("%w", err)
	}
	return l
}

// needClasses refuses those flags without --classes, in a command where that is optional.
func (o *options) needClasses(flags []cli.Flag) {
	for _, flag := range flags {
		if name := flag.Names()[0]; o.IsSet(name) && !o.IsSet("classes") {
			o.refuse("--%s needs --classes", name)
		}
	}
}

// parseFraction reads "0.01" or "1%".
func parseFraction(text string) (float64, error) {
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
