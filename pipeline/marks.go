package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/transform"
)

// markOf returns a band's mark as a component. A damaged one belongs to no basis.
func (r *run) markOf(b bands.Band) (mark transform.Mark, marked bool) {
	text := r.inputs.BandTag(b, markKey)
	if json.Unmarshal([]byte(text), &mark) != nil {
		mark.Basis = "damaged"
	}
	return mark, text != ""
}

var componentName = regexp.MustCompile(`(?i)^(?:PC|MNF|IC)(\d{1,4})\b`)

// numberInName reads a band's description such as PC4, which often outlives its mark.
func numberInName(b bands.Band) (number int, named bool) {
	m := componentName.FindStringSubmatch(b.Name)
	if m == nil {
		return 0, false
	}
	number, _ = strconv.Atoi(m[1])
	return number, true
}

// orientLabel, and a used band's place, end the name of a component whose sign the statistics file does not give.
const orientLabel = " orient "

// isNamedAsFlipped reports whether a band's name shows that it holds c with the other sign.
func isNamedAsFlipped(b bands.Band, c transform.Component) bool {
	_, text, _ := strings.Cut(b.Name, orientLabel)
	place, err := strconv.Atoi(text)
	return err == nil && 1 <= place && place <= len(c.Weights) && c.Weights[place-1] < -1e-14*floats.Norm(c.Weights, 2)
}

// findBasis prefers a raster's own, which describes the scene that was rotated and not only the one fitted.
func (r *run) findBasis(model *transform.Model) (*transform.Basis, error) {
	for _, b := range r.inputs.Bands {
		text := r.inputs.FileTag(b, basisKey)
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
		return nil, fmt.Errorf("cannot invert %s: %w", r.inputs.Bands[0].Source, errNeedsStats)
	}
	return model.Basis(), nil
}

var errNeedsStats = errors.New("it is not marked as a component; if it was edited and lost its metadata, give the statistics file with --stats")

// checkScores looks for components that were stretched to integers and have lost the way back.
func (r *run) checkScores(b bands.Band, c transform.Component) error {
	if b.Type.IsFloat() || b.IsScaled() {
		return nil
	}
	if lowest, _ := b.Type.Range(); lowest == 0 && c.Centre == 0 {
		return fmt.Errorf("it is %v with no scale or offset, so it cannot hold centred scores; declare the scale and offset that it has lost", b.Type)
	}
	r.warn("unmarked", "band %d of %s is %v with no scale or offset; if it has lost them, the result is wrong", b.SourceBand, b.Source, b.Type)
	return nil
}
