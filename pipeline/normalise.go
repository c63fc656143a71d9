package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/choice"
	"pcraster/internal/lists"
	"pcraster/pipeline/internal/fit"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// OptionError says that a job's options are wrong, whatever the files hold.
type OptionError string

func (e OptionError) Error() string { return string(e) }

// normalise gives the option of that flag its canonical spelling. The zero value stays as it is.
func normalise[T ~string](flag string, value *T, choices choice.List[T]) error {
	if *value == "" {
		return nil
	}
	canonical, err := choices.Parse(string(*value))
	if err != nil {
		return OptionError(flag + ": " + err.Error())
	}
	*value = canonical
	return nil
}

func normaliseGaps(g *Gaps) error { return normalise("--gaps", g, gaps.Policies) }

func (r *Rotation) normaliseNames() error {
	return cmp.Or(
		normalise("--method", &r.Method, transform.Methods),
		normalise("--matrix", &r.Matrix, transform.Matrices),
		normalise("--noise", &r.Noise, transform.NoiseEstimates),
		normaliseGaps(&r.Gaps))
}

func (r *Rotation) normalise() error {
	if err := r.normaliseNames(); err != nil {
		return err
	}
	for _, option := range []struct {
		flag    string
		isGiven bool
	}{
		{"--matrix", r.Matrix == transform.Correlation}, {"--uncentered", r.Uncentered}, {"--robust", r.Robust},
		{"--orient", !r.Orient.IsZero()},
	} {
		if err := r.Method.Refuse(option.flag); err != nil && option.isGiven {
			return OptionError(err.Error())
		}
	}
	switch byNoise := r.Method.MeasuresNoise(); {
	case r.Gamma != 0 && r.Method != transform.Kernel:
		return OptionError("--gamma applies only to --method kernel")
	case !(r.Gamma >= 0 && r.Gamma <= math.MaxFloat64):
		return OptionError("--gamma must be a number above 0")
	case !byNoise && r.NoiseMask.File != "":
		return OptionError("--noise-mask applies only to --method mnf")
	case !byNoise && r.Noise != "":
		return OptionError("--noise applies only to --method mnf")
	case r.Noise == transform.RegressionNoise && r.NoiseMask.File != "":
		return OptionError("--noise-mask says where to compare neighbours, which --noise regression does not do; " +
			"give one of them")
	case byNoise && r.Matrix == transform.Correlation:
		return OptionError("--matrix does not apply to --method mnf, which measures each band by its noise")
	case byNoise && r.Gaps == FillGaps:
		return OptionError("--method mnf cannot go with --gaps fill: " +
			"filled values have no noise, and would pass for the cleanest signal")
	}
	return nil
}

// check accepts a Classes of 0 only if the job can do without a count.
func (c Clustering) check(needsCount bool) error {
	isCountGood := c.Classes >= 1 && c.most() <= cluster.MaxClasses || !needsCount && c.Classes == 0
	if !isCountGood || c.Iterations < 0 || c.MinClassSize < 0 || !(c.Convergence >= 0 && c.Convergence <= 1) {
		return OptionError(fmt.Sprintf("the classes must be from 1 to %d, the convergence a fraction, "+
			"and no count negative", cluster.MaxClasses))
	}
	return nil
}

func (l *Labelling) normalise() error {
	if err := normalise("--rule", &l.Rule, cluster.Rules); err != nil {
		return err
	}
	if l.priorsFile() == "" {
		l.Priors = strings.ToLower(l.Priors)
	}
	hasPriors := l.Priors != "" && l.Priors != "equal"
	switch {
	case !(l.Reject >= 0 && l.Reject < 1):
		return OptionError("--reject must be a fraction from 0 to below 1")
	case l.Rule == cluster.Echo && (l.Reject > 0 || l.Confidence+l.Probability != ""):
		return OptionError("--reject, --confidence and --probability describe single pixels, so they do not go with --rule echo")
	case !l.Rule.IsProbabilistic() && (hasPriors || l.Reject > 0 || l.Confidence+l.Probability != ""):
		return OptionError("--priors, --reject, --confidence and --probability need " +
			"--rule likelihood or mahalanobis, not " + string(l.Rule))
	}
	return nil
}

// Check returns an error for a name that says no format.
func (p Reporting) Check() error {
	for _, name := range p.Files {
		if _, err := report.FormatOf(name); err != nil {
			return OptionError(err.Error())
		}
	}
	if p.Preview != "" && !strings.EqualFold(filepath.Ext(p.Preview), ".png") {
		return OptionError(fmt.Sprintf("the name of a preview ends in .png, and %q does not", p.Preview))
	}
	if p.Legend != "" && !strings.EqualFold(filepath.Ext(p.Legend), ".csv") {
		return OptionError(fmt.Sprintf("the name of a legend ends in .csv, and %q does not", p.Legend))
	}
	return nil
}

// checkSaved refuses the options that a saved fit decides.
func (in Input) checkSaved() error {
	hasFitMask := slices.ContainsFunc(in.Masks, func(m raster.Mask) bool { return m.FitOnly })
	if !in.Bands.IsZero() || !in.Exclude.IsZero() || in.Indices != nil || in.Raw || hasFitMask {
		return OptionError("this job estimates nothing and takes its bands from the fit: " +
			"leave out Bands, Exclude, Indices, Raw and fit-only masks")
	}
	return nil
}

// isNumbered reports whether a list has only numbers, and none so high that it may be a name, such as a year.
func isNumbered(list bands.Selection) bool { return list.Highest() > 0 && list.Highest() < 100 }

// possibleBands returns stand-ins for the most bands that the options can leave of any input.
func (in Input) possibleBands() (possible []bands.Band, err error) {
	all := make([]bands.Band, raster.MaxBands)
	for i := range all {
		all[i].Number, all[i].Name = i+1, bands.DefaultName(i+1)
	}
	for _, i := range in.Indices {
		if err = i.Check(); err != nil {
			return nil, OptionError("--index: " + err.Error())
		}
	}
	if !isNumbered(in.Bands) || in.Indices != nil {
		return all, nil
	}
	if !isNumbered(in.Exclude) {
		in.Exclude = bands.Selection{}
	}
	chosen, err := bands.Choose(all, in.Bands, in.Exclude)
	possible = lists.Map(chosen, func(c bands.Choice) bands.Band { return all[c.Index] })
	return possible, err
}

// precheckFit returns the most bands that can be used, and the count of components if that is given, or else 0.
func precheckFit(in Input, rotation Rotation) (most, kept int, err error) {
	possible, err := in.possibleBands()
	if err != nil {
		return 0, 0, err
	}
	if !isNumbered(rotation.Orient) {
		rotation.Orient = bands.Selection{}
	}
	if kept, err = fit.Rotation(rotation).AtMost(possible, raster.MaxBands); err != nil {
		return 0, 0, err
	}
	if !rotation.Keep.IsFixed() || rotation.Keep.IsPick() { // a pick may be open, as 2- is
		kept = 0
	}
	var planes []raster.Overlay
	if rotation.NoiseMask.File != "" {
		planes = append(planes, rotation.NoiseMask)
	}
	return len(possible), kept, in.Precheck(planes...)
}

// precheck tries the format on so many bands, or 0 if that is not known.
func (out Output) precheck(ctx context.Context, count int) error {
	return out.Format.Precheck(ctx, out.File, cmp.Or(out.Type, pixel.Float32), count)
}
