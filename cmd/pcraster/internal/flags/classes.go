package flags

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

// Sampling limits a fit to a sample.
func Sampling() List {
	return Group(StatisticsGroup,
		Integer("sample", "Fit on this many valid pixels, spread evenly.").WithDefault("all, but 50000 for finding classes"),
		Seed("sample and other random starts"),
	)
}

// Seed varies what is drawn at random.
func Seed(drawn string) manual.Flag {
	return Integer("seed", "Change this number to get another "+drawn+".").WithDefault("0")
}

// Clustering is for finding classes.
func Clustering() List {
	return Group(ClusterGroup,
		Text("classes", "N", "Find this many classes, or let the data choose within a range such as 5-12.").AsCommon(),
		Integer("iterations", "Refine the classes at most this many times.").WithDefault("100"),
		Text("convergence", "SHARE", "Stop refining when this share of the pixels keeps its class.").WithDefault("99.9%"),
		Integer("min-class-size", "Dissolve classes with fewer sampled pixels than this.").WithDefault("20"),
	)
}

// Labelling is for giving each pixel its class.
func Labelling() List {
	return Group(LabelGroup,
		OneOf("rule", "RULE", "Give each pixel the likeliest class (likelihood), or the nearest by distance, mahalanobis or "+
			"angle. With echo, uniform fields are labelled as wholes.", cluster.Rules.Names()...).WithDefault("likelihood"),
		Reads("priors", "Take the classes to be equally common (equal), as common as in their signatures (sample), "+
			"or as this file says in lines of 'id probability'.", manual.Lines).Suggesting("equal", "sample").WithDefault("equal"),
		Text("reject", "SHARE", "Leave the least typical pixels of each class unclassified: a share such as 1% or 0.01."),
		Writes("confidence", "Also write a raster of how sure each label is, from 1 (surest) to 14.", manual.Raster),
		Writes("probability", "Also write a raster with each class's probability as a band.", manual.Raster),
		Writes("legend", "Also write the classes as a table (.csv), to fill in for 'classes edit'.", manual.Table),
	)
}

// Signatures names a signature file to read.
func Signatures(help string) manual.Flag { return Reads("signatures", help, manual.Signatures) }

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
func (o *Reader) NeedClasses(flags List) {
	for _, flag := range flags {
		if o.IsSet(flag.Name) && !o.IsSet("classes") {
			o.Refuse("--%s needs --classes", flag.Name)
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
func Map() List {
	return append(Group(BandGroup, Text("bands", "BAND", "Read the classes from this band, if the map has several.")),
		Without(Scene(), "clouds", "resolution", "resampling")...)
}

// Within reads a flag that is a whole number, or returns 0 if it was not given.
func (o *Reader) Within(name string, least, most int) int {
	return Parsed(o, name, countWithin(least, most))
}
