package components

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/pipeline/internal/scene"
	"pcraster/transform"
)

// MarkOf returns a band's mark as a component. A damaged one belongs to no basis.
func MarkOf(sc *scene.Scene, b bands.Band) (mark transform.Mark, marked bool) {
	text := sc.Inputs.BandTag(b, transform.MarkKey)
	if json.Unmarshal([]byte(text), &mark) != nil {
		mark.Basis = "damaged"
	}
	return mark, text != ""
}

var componentName = regexp.MustCompile(`^([A-Za-z]+)(\d{1,4})\b`)

// NumberInName reads a band's description such as PC4, which often outlives its mark.
func NumberInName(b bands.Band) (number int, named bool) {
	m := componentName.FindStringSubmatch(b.Name)
	isPrefix := func(method transform.Method) bool { return strings.EqualFold(method.Prefix(), m[1]) }
	if m == nil || !slices.ContainsFunc(transform.Methods, isPrefix) {
		return 0, false
	}
	number, _ = strconv.Atoi(m[2])
	return number, true
}

// orientLabel, and a used band's place, end the name of a component whose sign the statistics file does not give.
const orientLabel = " orient "

// IsNamedAsFlipped reports whether a band's name shows that it holds c with the other sign.
func IsNamedAsFlipped(b bands.Band, c transform.Component) bool {
	_, text, _ := strings.Cut(b.Name, orientLabel)
	place, err := strconv.Atoi(text)
	return err == nil && 1 <= place && place <= len(c.Weights) &&
		c.Weights[place-1] < -1e-14*floats.Norm(c.Weights, 2)
}

// FindBasis prefers a raster's own, which describes the scene that was rotated and not only the one fitted.
func FindBasis(sc *scene.Scene, model *transform.Model) (*transform.Basis, error) {
	for _, b := range sc.Inputs.Bands {
		text := sc.Inputs.FileTag(b, transform.BasisKey)
		if text == "" {
			continue
		}
		basis, err := transform.ParseBasis(text)
		if err == nil && model != nil && basis.ID != model.ID() {
			err = fmt.Errorf("it holds components of another basis (%s) than the statistics file's (%s)", basis.ID, model.ID())
		}
		if err != nil {
			return nil, fmt.Errorf("cannot invert %s: %w", b.Source, err)
		}
		return basis, nil
	}
	if model == nil {
		return nil, fmt.Errorf("cannot invert %s: %w", sc.Inputs.Bands[0].Source, errNeedsStats)
	}
	return model.Basis(), nil
}

var errNeedsStats = errors.New("it is not marked as a component; " +
	"if it was edited and lost its metadata, give the statistics file with --stats")

// CheckScores refuses integers without a scale. They may be rounded scores, or stretched ones that have lost the way back.
func CheckScores(b bands.Band) error {
	if b.Type.IsFloat() || b.IsScaled() {
		return nil
	}
	return fmt.Errorf("it is %v with no scale or offset; declare those that it has lost, or, "+
		"if it holds the scores themselves, convert it with gdal_translate -ot Float32", b.Type)
}

// Held is an input band and the component that it holds.
type Held struct {
	Band bands.Band
	transform.Component
}

// Identify says which component each input band is, by its mark or else by the model, which may be nil.
func Identify(sc *scene.Scene, model *transform.Model) (basis *transform.Basis, found []Held, err error) {
	if basis, err = FindBasis(sc, model); err != nil {
		return nil, nil, err
	}
	if err = basis.Method.Refuse("inverse"); err != nil {
		return nil, nil, err
	}
	holders := bands.Where(sc.Inputs.Bands, func(b bands.Band) bool { return b.Colour != "alpha" })
	for i, b := range holders {
		var c transform.Component
		switch mark, marked := MarkOf(sc, b); {
		case marked:
			c, err = mark.Component, basis.Accept(mark)
		case model == nil:
			err = errNeedsStats
		default:
			c, err = presumeComponent(sc, model, b, i, len(holders))
		}
		if err == nil {
			err = CheckScores(b)
		}
		if err == nil && slices.ContainsFunc(found, func(other Held) bool { return other.Number == c.Number }) {
			err = fmt.Errorf("it is %s a second time", basis.Method.Name(c.Number))
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot invert band %d of %s: %w", b.SourceBand, b.Source, err)
		}
		found = append(found, Held{b, c})
	}
	return basis, found, nil
}

// presumeComponent identifies the i-th of count bands, which has no mark: by a
// name such as PC4, else as the fitting run wrote it, else by position.
func presumeComponent(sc *scene.Scene, model *transform.Model, b bands.Band, i, count int) (transform.Component, error) {
	number := i + 1
	if n, named := NumberInName(b); named {
		number = n
	} else if count == len(model.Components) {
		number = model.Components[i]
	}
	if number < 1 || number > len(model.Bands) {
		return transform.Component{}, fmt.Errorf("it would be %s, and the statistics have %d components",
			model.Name(number), len(model.Bands))
	}
	if number != i+1 {
		sc.Notes.Add("unmarked", "band %d of %s is taken as %s", b.SourceBand, b.Source, model.Name(number))
	}
	c := model.Component(number)
	if IsNamedAsFlipped(b, c) {
		floats.Scale(-1, c.Weights)
		floats.Scale(-1, c.Loadings)
		c.Centre = -c.Centre
	}
	return c, nil
}

// Keep returns those of the found components that keep chooses.
func Keep(found []Held, keep transform.Keep, basis *transform.Basis) (kept []Held, err error) {
	if len(found) == 0 {
		return nil, errors.New("the input has only alpha bands")
	}
	if keep.IsZero() {
		return found, nil
	}
	numbers, err := keep.Numbers(basis.Method.Explained(basis.Eigenvalues))
	held := lists.Map(found, func(c Held) int { return c.Number })
	for _, number := range numbers {
		i := slices.Index(held, number)
		if i < 0 {
			return nil, fmt.Errorf("%s is not in the input, which holds %s", basis.Method.Name(number), bands.FormatNumbers(held))
		}
		kept = append(kept, found[i])
	}
	return kept, err
}
