package index

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/bands/formula"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// maxOperands bounds the bands that one index takes, those of its parts counted at each use, as a saved file lists them.
const maxOperands = 1000

// maxAsked bounds the indices of one job, each of which looks for its operands among all bands.
const maxAsked = 256

// Index is a band to compute: a built-in one if Formula is "".
type Index struct{ Name, Formula string }

var validName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Parse reads NAME or NAME=FORMULA.
func Parse(text string) (Index, error) {
	name, text, hasFormula := strings.Cut(text, "=")
	i := Index{strings.TrimSpace(name), strings.TrimSpace(text)}
	if hasFormula && i.Formula == "" {
		return i, fmt.Errorf("%s: the formula is empty", i.Name)
	}
	return i, i.Check()
}

// Check returns an error that the index would give on any stack.
func (i Index) Check() error {
	switch {
	case !validName.MatchString(i.Name):
		return fmt.Errorf("%.40q is no name; write NAME=FORMULA, with letters, digits and _ in the name", i.Name)
	case i.Formula == "" && !isBuiltIn(i.Name):
		return fmt.Errorf("no index is named %q; write %s=FORMULA, or take one of %s", i.Name, i.Name, strings.Join(Names(), ", "))
	case i.Formula == "":
		return nil
	}
	if _, err := formula.Parse(i.Formula); err != nil {
		return fmt.Errorf("%s: %w", i.Name, err)
	}
	return nil
}

func isBuiltIn(name string) bool { return slices.Contains(Names(), strings.ToLower(name)) }

// NeedsThermal reports whether any of those indices, or a name in that list, takes a product's thermal band.
func NeedsThermal(asked []Index, names []string) bool {
	for _, i := range asked {
		names = append(slices.Clip(names), i.Name)
		if f, err := formula.Parse(i.Formula); err == nil {
			names = append(names, f.Names...)
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"lst", "thermal", "st_b10", "st_b6"}, strings.ToLower(name))
	})
}

// Add returns the stored bands and then the computed ones: those asked for, and the built-in ones among names that
// no band has. With several dates, a formula of their common bands gives a band for each. Parts come before their wholes.
func Add(stored []bands.Band, asked []Index, names []string) ([]bands.Band, error) {
	d := definer{all: slices.Clone(stored), stored: stored, asked: asked}
	if len(asked) > maxAsked {
		return nil, fmt.Errorf("--index: %d indices are more than the limit of %d", len(asked), maxAsked)
	}
	for n, i := range asked {
		if slices.ContainsFunc(asked[:n], func(other Index) bool { return strings.EqualFold(other.Name, i.Name) }) {
			return nil, fmt.Errorf("--index: %s is given twice", i.Name)
		}
		if taken := named(stored, i.Name); taken != nil {
			return nil, fmt.Errorf("--index: %v of %s is named %s already", taken[0], taken[0].Source, i.Name)
		}
	}
	for _, i := range asked {
		if err := cmp.Or(i.Check(), d.define(i)); err != nil {
			return nil, fmt.Errorf("--index: %w", err)
		}
	}
	for _, name := range names {
		if !isBuiltIn(name) || named(d.all, name) != nil {
			continue
		}
		if err := d.define(Index{Name: name}); err != nil {
			return nil, fmt.Errorf("--bands: %w", err)
		}
	}
	return d.all, nil
}

func named(list []bands.Band, name string) []bands.Band {
	return lists.Filter(list, func(b bands.Band) bool { return strings.EqualFold(b.Name, name) })
}

type definer struct {
	all, stored []bands.Band
	asked       []Index
	open        []string // the indices whose operands are being defined
}

func (d *definer) define(i Index) error {
	if named(d.all, i.Name) != nil {
		return nil
	}
	if slices.Contains(d.open, strings.ToLower(i.Name)) {
		return fmt.Errorf("the formulas go round in a cycle: %s", strings.Join(append(d.open, i.Name), " uses "))
	}
	d.open = append(d.open, strings.ToLower(i.Name))
	defer func() { d.open = d.open[:len(d.open)-1] }()
	if err := d.defineParts(i); err != nil {
		return err
	}
	made, err := d.compute(i, d.all)
	if errors.Is(err, errSeveral) {
		made, err = d.computeByDate(i, dateOrInput, err)
	}
	if errors.Is(err, errSeveral) {
		made, err = d.computeByDate(i, folderOf, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", i.Name, err)
	}
	for _, b := range made {
		b.Number = len(d.all) + 1
		d.all = append(d.all, b)
	}
	return nil
}

// defineParts defines the indices that a user's formula names.
func (d *definer) defineParts(i Index) error {
	if i.Formula == "" { // it is built in
		return nil
	}
	f, err := formula.Parse(i.Formula)
	if err != nil {
		return fmt.Errorf("%s: %w", i.Name, err)
	}
	for _, name := range f.Names {
		part := Index{Name: name}
		if at := slices.IndexFunc(d.asked, func(other Index) bool { return strings.EqualFold(other.Name, name) }); at >= 0 {
			part = d.asked[at]
		} else if !isBuiltIn(name) {
			continue
		}
		if err = d.define(part); err != nil {
			return err
		}
	}
	return nil
}

func dateOrInput(b bands.Band) string { return cmp.Or(b.Scene, fmt.Sprint("#", b.Input)) }

// folderOf tells dates apart where each is a folder with a file for each band.
func folderOf(b bands.Band) string { return path.Base(path.Dir(b.Source)) }

// computeByDate makes the index of each date that has all its operands. several is why one would not do.
func (d *definer) computeByDate(i Index, dateOf func(bands.Band) string, several error) (made []bands.Band, err error) {
	for _, ofDate := range lists.Group(d.stored, dateOf) {
		date := dateOf(ofDate[0])
		own, err := d.compute(i, bands.Where(d.all, func(b bands.Band) bool { return dateOf(b) == date }))
		if errors.Is(err, errNoBand) {
			continue
		} else if err != nil {
			return nil, err
		}
		own[0].Scene = date
		made = append(made, own...)
	}
	if made == nil {
		return nil, several
	}
	return made, nil
}

var (
	errNoBand  = errors.New("no band is")
	errSeveral = errors.New("several bands are")
)

// compute makes one band from those of a list.
func (d *definer) compute(i Index, list []bands.Band) ([]bands.Band, error) {
	row := builtIn{name: i.Name, formula: i.Formula}
	if i.Formula == "" {
		var err error
		if row, err = rowFor(i.Name, list); err != nil {
			return nil, err
		}
	}
	f, err := formula.Parse(row.formula)
	if err != nil {
		return nil, err
	}
	c := &bands.Computed{Formula: row.formula, StoredBands: len(d.stored)}
	for _, name := range f.Names {
		operand, err := find(name, list)
		if errors.Is(err, errNoBand) && i.Formula == "" && name != "thermal" {
			err = fmt.Errorf("%w; say which with a formula, such as --index \"ndvi=(b4-b3)/(b4+b3)\" if b4 is nir and b3 red", err)
		}
		if err != nil {
			return nil, err
		}
		c.Operands = append(c.Operands, operand)
	}
	if row.ofReflectance {
		err = reflectance(c.Operands)
	} else if row.needs != nil {
		err = row.needs(c.Operands)
	}
	if countOperands(c) > maxOperands {
		err = fmt.Errorf("with its parts it takes bands more often than the limit of %d", maxOperands)
	}
	b := Band(row.name, c)
	if row.name == "lst" && i.Formula == "" {
		b.Unit = "K"
	}
	return []bands.Band{b}, err
}

// Band returns a computed band that lacks only its number.
func Band(name string, c *bands.Computed) bands.Band {
	first := c.Operands[0]
	return bands.Band{
		Name: name, Named: true, Extra: true, Input: first.Input, Source: first.Source, Computed: c,
		Type: pixel.Float32, Scale: 1, ScaleFrom: bands.AsDeclared,
	}
}

func countOperands(c *bands.Computed) int {
	count := len(c.Operands)
	for _, b := range c.Operands {
		if b.IsComputed() {
			count += countOperands(b.Computed)
		}
	}
	return count
}

// rowFor returns the row of that name, for the list's sensor if it differs by sensor.
func rowFor(name string, list []bands.Band) (builtIn, error) {
	red, err := find("red", list)
	var sensors []string
	for _, row := range table {
		switch {
		case !strings.EqualFold(row.name, name):
		case row.sensor == sensor{}, row.sensor.made(red):
			return row, nil
		default:
			sensors = append(sensors, row.sensor.name)
		}
	}
	return builtIn{}, cmp.Or(err, fmt.Errorf("it has published weights for the products of %s; "+
		"for other bands give them in a formula", strings.Join(sensors, "; ")))
}

var numbered = regexp.MustCompile(`(?i)^b(\d{1,9})$`)

// stacNames are the common names in STAC catalogues that differ from ours. Stacks that are built from those carry them.
var stacNames = map[string]string{"swir1": "swir16", "swir2": "swir22", "nir": "nir08"}

// find returns the one band that a name in a formula stands for, by the strongest evidence that there is.
func find(name string, list []bands.Band) (bands.Band, error) {
	number := -1
	if m := numbered.FindStringSubmatch(name); m != nil {
		number, _ = strconv.Atoi(m[1]) // the pattern has checked it
	}
	// Among B02, B03, B04 and B08, b4 is not the fourth.
	areNumbered := slices.ContainsFunc(list, func(b bands.Band) bool { _, ok := b.NumberInName(); return ok })
	stacName, inSTAC := stacNames[strings.ToLower(name)]
	var atWavelength []int
	if centre, isUsual := wavelengths[strings.ToLower(name)]; isUsual {
		for _, i := range bands.Nearest(list, centre, wavelengthTolerance) {
			atWavelength = append(atWavelength, list[i].Number)
		}
	}
	for _, is := range []func(bands.Band) bool{
		func(b bands.Band) bool { return strings.EqualFold(b.Name, name) || strings.EqualFold(b.Label(), name) },
		func(b bands.Band) bool { return strings.EqualFold(b.Common, name) || b.HasSensorNumber(number) },
		func(b bands.Band) bool { return inSTAC && strings.EqualFold(b.Name, stacName) },
		func(b bands.Band) bool { own, ok := b.NumberInName(); return ok && own == number },
		// A sensor's band goes by its own number alone, as in --bands.
		func(b bands.Band) bool { return b.Number == number && b.Common == "" && !areNumbered },
		func(b bands.Band) bool { return slices.Contains(atWavelength, b.Number) && b.Common == "" },
		func(b bands.Band) bool { return strings.EqualFold(b.Colour, name) && !b.ColourIsDisplay },
	} {
		if found := bands.Where(list, is); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return bands.Band{}, fmt.Errorf("%w named %q, in %s and %s", errSeveral, name, found[0].Source, found[1].Source)
		}
	}
	known := bands.SomeNames(list)
	if !areNumbered {
		known = fmt.Sprintf("b1 to b%d, and %s", len(list), known)
	}
	return bands.Band{}, fmt.Errorf("%w named %q; there are %s", errNoBand, name, known)
}
