// Package cf reads the meaning of arrays from the CF conventions and from the habits of HDF and Zarr files:
// which axes are the map's, where the cells lie, and what tells the bands apart. It reads no file itself.
package cf

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/raster/pixel"
)

// File is a container of arrays.
type File struct {
	Attributes Attributes
	Variables  []*Variable
	Values     Values
}

// Values reads whole arrays, as they are stored.
type Values interface {
	Numbers(*Variable) ([]float64, error)
	Texts(*Variable) ([]string, error)
}

// Variable is one array.
type Variable struct {
	Path       string      // from the top group, as /group/name
	Dimensions []Dimension // the slowest first
	Attributes Attributes
	Type       pixel.Type // 0 for text, and for what is neither text nor a real number
	IsText     bool
	Chunk      []int // the size of the pieces that it is stored in; nil if it is one run
	// HasFillAttribute tells a _FillValue that the file lists from one that stands for the format's own fill value.
	HasFillAttribute bool
	// Err is why the array does not open. It then has only its path.
	Err error
}

// Dimension is an axis of an array.
type Dimension struct {
	Name string
	Size int
}

// Name is the last part of the variable's path.
func (v *Variable) Name() string { return path.Base(v.Path) }

// Attribute is a list of numbers or of texts.
type Attribute struct {
	Name    string
	Numbers []float64
	Type    pixel.Type // of the numbers
	Texts   []string
}

// Text makes an attribute of one text.
func Text(name, text string) Attribute { return Attribute{Name: name, Texts: []string{text}} }

// Number makes an attribute of numbers in double precision.
func Number(name string, numbers ...float64) Attribute {
	return Attribute{Name: name, Numbers: numbers, Type: pixel.Float64}
}

// String joins the values with commas.
func (a Attribute) String() string {
	texts := slices.Clone(a.Texts)
	for _, v := range a.Numbers {
		texts = append(texts, strconv.FormatFloat(v, 'g', -1, 64))
	}
	return strings.Trim(strings.Join(texts, ","), " \x00")
}

// Attributes describe a variable or a file.
type Attributes []Attribute

// Find returns the first of those attributes that there is, or the zero value.
func (list Attributes) Find(names ...string) Attribute {
	for _, name := range names {
		if i := slices.IndexFunc(list, func(a Attribute) bool { return a.Name == name }); i >= 0 {
			return list[i]
		}
	}
	return Attribute{}
}

// Text returns the first of those attributes as text, or "".
func (list Attributes) Text(names ...string) string { return list.Find(names...).String() }

// Numbers returns an attribute's numbers, also where the file has them as text.
func (list Attributes) Numbers(name string) (numbers []float64) {
	a := list.Find(name)
	if a.Texts == nil {
		return a.Numbers
	}
	for _, word := range words(a.String()) {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, v)
	}
	return numbers
}

// Number returns an attribute that is one number.
func (list Attributes) Number(name string) (v float64, ok bool) {
	if numbers := list.Numbers(name); len(numbers) == 1 {
		return numbers[0], true
	}
	return 0, false
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,[]\t\r\n", r) })
}

// Variable returns the variable at that path, or nil. GDAL's names have underscores for spaces, which match too.
func (f *File) Variable(name string) *Variable {
	name = "/" + strings.TrimLeft(name, "/")
	if v := f.find(func(v *Variable) bool { return v.Path == name }); v != nil {
		return v
	}
	// GDAL puts the arrays of an HDF4 file in a group of its own making.
	return f.find(func(v *Variable) bool {
		return strings.ReplaceAll(v.Path, " ", "_") == name || v.Path == "/scientific_datasets"+name
	})
}

func (f *File) find(is func(*Variable) bool) *Variable {
	if i := slices.IndexFunc(f.Variables, is); i >= 0 {
		return f.Variables[i]
	}
	return nil
}

// nearest returns the variable that suits, from the group nearest to that of another, or nil.
func (f *File) nearest(to *Variable, suits func(*Variable) bool) *Variable {
	for group := path.Dir(to.Path); ; group = path.Dir(group) {
		if v := f.find(func(v *Variable) bool { return path.Dir(v.Path) == group && suits(v) }); v != nil {
			return v
		}
		if group == "/" || group == "." {
			return f.find(suits)
		}
	}
}

// named returns the variables that an attribute of v lists.
func (f *File) named(v *Variable, attribute string) (found []*Variable) {
	for _, word := range words(v.Attributes.Text(attribute)) {
		name := path.Base(strings.TrimSuffix(word, ":"))
		if other := f.nearest(v, func(other *Variable) bool { return other.Name() == name }); other != nil {
			found = append(found, other)
		}
	}
	return found
}

var boundsName = regexp.MustCompile(`(?i)(^|_)(bnds|bounds|vertices)($|_)`)

// Rasters returns the variables that hold data on a map, without those that only locate or qualify others.
// One that does not open may be such a variable, and is among them.
func (f *File) Rasters() (rasters []*Variable) {
	serves := map[*Variable]bool{}
	for _, v := range f.Variables {
		for _, d := range v.Dimensions {
			serves[f.Variable(path.Join(path.Dir(v.Path), d.Name))] = true
		}
		for _, attribute := range []string{"bounds", "climatology", "coordinates", "ancillary_variables"} {
			for _, other := range f.named(v, attribute) {
				serves[other] = serves[other] || other != v
			}
		}
	}
	for _, v := range f.Variables {
		if v.Err == nil && (len(v.Dimensions) < 2 || v.Type == 0) || serves[v] || boundsName.MatchString(v.Name()) {
			continue
		}
		if !isLongitude(v) && !isLatitude(v) {
			rasters = append(rasters, v)
		}
	}
	return rasters
}
