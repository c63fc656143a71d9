package transform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/choice"
	"pcraster/internal/lists"
	"pcraster/note"
)

// Method is the way in which components are found.
type Method string

// The methods. The zero value means PCA.
const (
	PCA    Method = "pca"    // principal components, by variance
	MNF    Method = "mnf"    // minimum noise fraction, by signal over noise
	ICA    Method = "ica"    // independent components, as far from normal as can be
	EOF    Method = "eof"    // empirical orthogonal functions: the patterns in which a series changes over time
	Kernel Method = "kernel" // principal components in the feature space of a Gaussian kernel
)

// methodTraits is all that tells one method from another. Of the functions, memory and refine may be nil.
type methodTraits struct {
	method        Method
	prefix, title string // of its components
	measuresNoise bool
	weighsAreas   bool
	// isOrthogonal says that the eigenvectors are of unit length and undo themselves.
	isOrthogonal bool
	// isLater says that release 0.1.0 did not know the method, so its files have a later format.
	isLater bool
	// refusals say, for each flag or command that does not suit the method, why.
	refusals     map[string]string
	samplePixels int // that it needs besides the moments
	// components is the most that it finds, or 0 for one for each band.
	components int
	// memory is what it takes beyond a PCA, in bytes, given a sample of so many pixels.
	memory func(bands, pixels int) int64
	// fit finds all components, and refine changes them once those to keep are chosen.
	fit    func(context.Context, Evidence, Request) (*Model, error)
	refine func(context.Context, *Model, Evidence, Request) error
	// check finds what would make a saved model give a wrong result or a panic.
	check func(*Model) error
	// remarks says what it found that may surprise.
	remarks func(*Model) note.List
}

// methods is the table of rotations. The first is the default.
var methods []methodTraits

// Methods are the values of a Method.
var Methods choice.List[Method]

// The table is filled here since its functions refer to it.
func init() {
	methods = []methodTraits{
		{
			method: PCA, prefix: "PC", title: "Principal components", isOrthogonal: true,
			fit: fitPCA, check: (*Model).checkDecomposition, remarks: remarkOnPCA,
		},
		{
			method: MNF, prefix: "MNF", title: "Minimum noise fraction components", measuresNoise: true,
			memory: regressionMemory, fit: fitMNFOrPart, check: (*Model).checkInverse, remarks: remarkOnNoise,
		},
		{
			method: ICA, prefix: "IC", title: "Independent components", samplePixels: unmixingPixels,
			memory: unmixingMemory, fit: fitPCA, refine: unmixKept, check: (*Model).checkInverse, remarks: remarkOnUnmixing,
		},
		{
			method: EOF, prefix: "EOF", title: "Empirical orthogonal functions", isOrthogonal: true, isLater: true,
			weighsAreas: true, memory: anomaliesMemory, fit: fitEOF, check: checkEOF, remarks: remarkOnSeries,
			refusals: map[string]string{
				"--matrix":     "whose dates are all in one unit",
				"anomaly":      "whose components leave out each pixel's mean",
				"--uncentered": "which takes each pixel's own mean out",
				"--robust":     "since the pixels that change most are what it looks for; leave others out with --fit-mask",
			},
		},
		{
			method: Kernel, prefix: "KPC", title: "Kernel principal components", isLater: true,
			samplePixels: kernelPixels, components: kernelComponents,
			memory: kernelMemory, fit: fitKernel, check: checkKernel, remarks: remarkOnKernel,
			refusals: map[string]string{
				"anomaly":      "whose components are not linear in the bands",
				"inverse":      "whose components have no inverse",
				"--orient":     "whose components have no weight for a band",
				"--uncentered": "which is centred in its feature space",
				"--robust":     "in which no pixel can weigh more than another, however far out it lies",
			},
		},
	}
	Methods = choice.Of(methods, func(t methodTraits) Method { return t.method })
}

func (m Method) traits() methodTraits { return methods[max(0, slices.Index(Methods, m))] }

// Title returns a heading for the method's components.
func (m Method) Title() string { return m.traits().title }

// Prefix returns what the names of the method's components start with.
func (m Method) Prefix() string { return m.traits().prefix }

// Name returns the name of a component of the method, such as "PC2", "MNF2" or "IC2".
func (m Method) Name(number int) string { return fmt.Sprint(m.Prefix(), number) }

// MeasuresNoise reports whether the method measures each band by its noise.
func (m Method) MeasuresNoise() bool { return m.traits().measuresNoise }

// WeighsAreas reports whether the method wants [Anomalies] in its [Evidence].
func (m Method) WeighsAreas() bool { return m.traits().weighsAreas }

// Refuse returns an error if a flag or command, such as "--robust", does not suit the method.
func (m Method) Refuse(flag string) error {
	if reason := m.traits().refusals[flag]; reason != "" {
		return fmt.Errorf("%s does not apply to --method %s, %s", flag, m, reason)
	}
	return nil
}

// leastVersion is the oldest that holds the model, so that older releases read all that they can.
func (m *Model) leastVersion() int {
	if m.Method.traits().isLater || slices.ContainsFunc(m.Used(), bands.Band.IsComputed) {
		return 2
	}
	return 1
}

// SamplePixels returns how many pixels the method wants in [Evidence], or 0 if moments are enough.
func (m Method) SamplePixels() int { return m.traits().samplePixels }

// Memory returns the bytes that the method takes beyond a PCA, given a sample of so many pixels.
func (m Method) Memory(bands, pixels int) int64 {
	if memory := m.traits().memory; memory != nil {
		return memory(bands, pixels)
	}
	return 0
}

// Measure says what the method's shares are shares of.
func (m Method) Measure() string {
	if m.MeasuresNoise() {
		return "signal"
	}
	return "variance"
}

// Explained returns how much of the [Method.Measure] each component holds: its
// eigenvalue, or for MNF what of that lies above the noise's 1.
func (m Method) Explained(eigenvalues []float64) []float64 {
	if !m.MeasuresNoise() {
		return eigenvalues
	}
	return lists.Map(eigenvalues, func(v float64) float64 { return max(0, v-1) })
}

// Shares returns each component's fraction of the [Method.Measure].
func (m *Model) Shares() []float64 { return Shares(m.Method.Explained(m.Eigenvalues)) }

// Choose returns the numbers of the components to keep.
func (m *Model) Choose(keep Keep) ([]int, error) {
	return m.Method.Choose(keep, m.Method.Explained(m.Eigenvalues), len(m.Bands))
}

// Choose returns the numbers to keep of components that explain so much. By default they are no more than the bands.
func (m Method) Choose(keep Keep, explained []float64, bands int) ([]int, error) {
	if keep.IsZero() {
		keep = First(min(bands, len(explained)))
	}
	if m.traits().components > 0 && keep.count > len(explained) {
		return nil, fmt.Errorf("--components: there are at most %d %s here, not %d",
			len(explained), strings.ToLower(m.Title()), keep.count)
	}
	return keep.Numbers(explained)
}

// AtMost returns the most components that can be kept of so many bands, before their eigenvalues are known.
func (m Method) AtMost(keep Keep, bands int) (int, error) {
	most := cmp.Or(m.traits().components, bands)
	if keep.rule != nil {
		return most, nil
	}
	numbers, err := m.Choose(keep, make([]float64, most), bands)
	return len(numbers), err
}

// Name returns the name of a component. Those that ICA did not unmix are principal components still.
func (m *Model) Name(number int) string {
	if m.Unmixing != nil && number > m.Unmixing.Components {
		return PCA.Name(number)
	}
	if m.Method.IsMeanMap(number, len(m.Bands)) {
		return "Mean"
	}
	return m.Method.Name(number)
}
