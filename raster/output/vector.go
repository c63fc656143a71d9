package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pcraster/internal/fileset"
	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/internal/sidefile"
	"pcraster/internal/textfile"
	"pcraster/raster"
	"pcraster/raster/output/internal/outline"
	"pcraster/raster/pixel"
)

// vectorFormat is how to write the vector files of one extension.
type vectorFormat struct {
	driver                      string
	options                     []string
	ofPolygons, ofPoints        []string // further options
	sideEndings, indexesEndings []string // of the files that it comes with, and of those that other programs add
	needsCRS                    bool
	isTable                     bool // spreadsheets open it
	nameBytes                   int  // the most that a text field holds, or 0
	// hidesFullDisk says that the driver ignores a failure of its last write, and then frees space of its own.
	hidesFullDisk bool
}

var vectorFormats = map[string]vectorFormat{
	"gpkg":    {driver: "GPKG"},
	"fgb":     {driver: "FlatGeobuf", hidesFullDisk: true},
	"geojson": {driver: "GeoJSON"},
	"kml":     {driver: "KML", needsCRS: true},
	"csv": {
		driver: "CSV", options: []string{"STRING_QUOTING=IF_NEEDED"}, isTable: true,
		ofPolygons: []string{"GEOMETRY=AS_WKT"}, ofPoints: []string{"GEOMETRY=AS_XY"},
	},
	"shp": {
		driver: "ESRI Shapefile", options: []string{"ENCODING=UTF-8"}, nameBytes: 254,
		sideEndings: []string{".shx", ".dbf", ".prj", ".cpg"}, indexesEndings: []string{".qix", ".sbn"},
	},
}

// VectorEndings lists the endings of the names that [IsVector] accepts, for a message.
const VectorEndings = ".gpkg, .shp, .geojson, .fgb, .kml or .csv"

// IsVector reports whether a name is that of a vector file that can be written.
func IsVector(name string) bool { return vectorFormats[extensionOf(name)].driver != "" }

// Vector is a claimed file of points or polygons.
type Vector struct {
	target *fileset.Target
	format vectorFormat
	grid   raster.Grid
}

// ClaimVector checks that a layer of places on a grid can be written under a name that [IsVector].
func (s *Set) ClaimVector(name string, grid raster.Grid) (*Vector, error) {
	v := &Vector{format: vectorFormats[extensionOf(name)], grid: grid}
	if grid.Transform == nil {
		v.grid.CRS = gdal.CRS{}
	}
	if v.format.needsCRS && v.grid.CRS.WKT == "" {
		return nil, fmt.Errorf("cannot write %s: its format needs a CRS, and the map has none", name)
	}
	if err := cmp.Or(refuseVirtual(name), v.refuseLosses(name)); err != nil {
		return nil, err
	}
	files := []string{filepath.Base(name)}
	for _, ending := range v.format.sideEndings {
		files = append(files, filepath.Base(sidefile.Stem(name)+ending))
	}
	oldFiles := func(name string) []string {
		if !fileset.Exists(name) {
			return nil
		}
		return files
	}
	var err error
	if v.target, err = s.Set.ClaimRaster(name, oldFiles); err != nil {
		return nil, err
	}
	return v, s.Check(v.target, files...)
}

// refuseLosses spares the other layers of a file, and a shapefile whose old side files would mislead.
func (v *Vector) refuseLosses(name string) error {
	if !fileset.Exists(name) {
		return nil
	}
	holdsMore := len(writeConfig.VectorLayers(name)) > 1
	if v.format.driver == "GPKG" {
		withExisting(name, func(*gdal.Dataset) { holdsMore = true })
	}
	if holdsMore {
		return fmt.Errorf("cannot write %s: it holds other layers, which would be lost; "+
			"give the output a file of its own", name)
	}
	stale := v.format.indexesEndings
	if v.format.sideEndings != nil && v.grid.CRS.WKT == "" {
		stale = append(slices.Clip(stale), ".prj")
	}
	for _, ending := range stale {
		if old := sidefile.Stem(name) + ending; fileset.Exists(old) {
			return fmt.Errorf("cannot write %s: %s would not fit it; delete that, or choose another name", name, old)
		}
	}
	return nil
}

var classField = gdal.Field{Name: "class", Kind: gdal.WholeField}

// create starts the layer. Its fields are a class's id and name, and the further ones.
func (v *Vector) create(legend []Category, ofPoints bool, further ...gdal.Field) (*gdal.LayerWriter, error) {
	for _, c := range legend {
		if most := v.format.nameBytes; most > 0 && len(c.Name) > most {
			return nil, fmt.Errorf("the name of class %d is longer than its format's limit of %d bytes", c.Value, most)
		}
	}
	driver, found := gdal.DriverNamed(v.format.driver)
	if !found {
		return nil, fmt.Errorf("this GDAL lacks the driver %s", v.format.driver)
	}
	spec := gdal.LayerSpec{
		Name: sidefile.Stem(filepath.Base(v.target.Name)), CRS: v.grid.CRS, OfPoints: ofPoints,
		Fields:  append([]gdal.Field{classField, {Name: "name", Kind: gdal.TextField}}, further...),
		Options: slices.Concat(v.format.options, v.format.ofPolygons),
	}
	if ofPoints {
		spec.Options = slices.Concat(v.format.options, v.format.ofPoints)
	}
	return driver.CreateLayer(v.target.Path(), spec, writeConfig)
}

// finish closes the layer, and makes sure that its end was written.
func (v *Vector) finish(layer *gdal.LayerWriter) error {
	err := layer.Close()
	if err == nil && v.format.hidesFullDisk && !writeConfig.HasFeature(v.target.Path(), layer.Added-1) {
		return errors.New("its end is missing, probably because there is no space left on the disk")
	}
	return err
}

func (v *Vector) values(c Category, further ...string) []string {
	if v.format.isTable {
		c.Name = textfile.Inert(c.Name)
	}
	return append([]string{strconv.Itoa(c.Value), c.Name}, further...)
}

// place turns a column and row into coordinates.
func (v *Vector) place(p gdal.Point) gdal.Point {
	t := v.grid.Affine()
	return gdal.Point{X: t[0] + p.X*t[1] + p.Y*t[2], Y: t[3] + p.X*t[4] + p.Y*t[5]}
}

// WriteSurvey writes the centres of each class's pixels, with an empty field for the class that is found there.
func (v *Vector) WriteSurvey(legend []Category, pixelsOf func(class int) []image.Point) error {
	layer, err := v.create(legend, true, gdal.Field{Name: "reference", Kind: gdal.TextField})
	if err != nil {
		return v.target.WriteError(cmp.Or(v.target.CheckRoom(), err))
	}
	for i := 0; i < len(legend) && err == nil; i++ {
		var features []gdal.Feature
		values := v.values(legend[i], "")
		for _, at := range pixelsOf(i) {
			centre := v.place(gdal.Point{X: float64(at.X) + 0.5, Y: float64(at.Y) + 0.5})
			features = append(features, gdal.Feature{Rings: [][]gdal.Point{{centre}}, Values: values})
		}
		err = layer.Add(features)
	}
	err = cmp.Or(err, v.finish(layer))
	return v.target.WriteError(cmp.Or(v.target.CheckRoom(), err))
}

// OfPatches returns the raster that, when it is finished with a legend, fills the file with a polygon for each patch.
func (v *Vector) OfPatches() *Raster {
	driver, _ := gdal.DriverNamed("GTiff")
	return &Raster{target: v.target, format: format{driver: driver}, vector: v}
}

// writePatches follows the finished draft of a thematic raster.
func (v *Vector) writePatches(ctx context.Context, spec Spec, progress func(permille int)) error {
	makeRoomForGDAL(spec)
	layer, err := v.create(spec.Legend, false, gdal.Field{Name: "colour", Kind: gdal.TextField},
		gdal.Field{Name: "pixels", Kind: gdal.WholeField}, gdal.Field{Name: "area_m2", Kind: gdal.RealField})
	if err != nil {
		return cmp.Or(v.target.CheckRoom(), err)
	}
	byValue, areaAbove := map[uint16]Category{}, areasAbove(v.grid)
	for _, c := range spec.Legend {
		byValue[uint16(c.Value)] = c
	}
	err = trace(v.target.Draft(), spec, func(patches []outline.Patch, rowsDone int) error {
		progress(1000 * rowsDone / spec.Grid.Size.Y)
		features := make([]gdal.Feature, len(patches))
		for i, p := range patches {
			features[i] = v.describePatch(corners(p), byValue[p.Value], areaAbove)
		}
		return cmp.Or(ctx.Err(), layer.Add(features))
	})
	err = cmp.Or(err, v.finish(layer))
	// Lack of room goes first: the drivers of vectors seldom name it as their cause.
	return cmp.Or(v.target.CheckRoom(), err, os.Remove(v.target.Draft()))
}

// trace passes on the patches of a thematic raster as they end.
func trace(draft string, spec Spec, use func(patches []outline.Patch, rowsDone int) error) error {
	source, err := gdal.Open(draft, writeConfig)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // nothing is written to it
	const stripPixels = 4 << 20
	size, tracer := spec.Grid.Size, outline.Tracer{NoData: uint16(spec.NoData.Value)}
	rows := min(size.Y, max(1, stripPixels/size.X))
	strip := kernel.Aligned[byte](2 * rows * size.X)
	for top := 0; top < size.Y; top += rows {
		window := image.Rect(0, top, size.X, min(top+rows, size.Y))
		if err = source.Read(strip, window, []int{1}, pixel.Uint16, false); err != nil {
			return err
		}
		for y := range window.Dy() {
			if err = use(tracer.Add(kernel.View[uint16](strip)[y*size.X:][:size.X]), top+y); err != nil {
				return err
			}
		}
	}
	return use(tracer.Finish(), size.Y)
}

func corners(p outline.Patch) [][]gdal.Point {
	return lists.Map(p.Rings, func(ring []image.Point) []gdal.Point {
		return lists.Map(ring, func(p image.Point) gdal.Point { return gdal.Point{X: float64(p.X), Y: float64(p.Y)} })
	})
}

// describePatch measures an outline, and moves it from the grid to the map.
func (v *Vector) describePatch(rings [][]gdal.Point, c Category, areaAbove []float64) gdal.Feature {
	pixels, area := enclosed(rings, func(row float64) float64 { return row }), ""
	if areaAbove != nil {
		area = strconv.FormatFloat(enclosed(rings, func(row float64) float64 { return areaAbove[int(row)] }), 'g', 12, 64)
	}
	for _, ring := range rings {
		for i, p := range ring {
			ring[i] = v.place(p)
		}
	}
	colour := fmt.Sprintf("#%02x%02x%02x", c.Colour.R, c.Colour.G, c.Colour.B)
	return gdal.Feature{Rings: rings, Values: v.values(c, colour, strconv.FormatInt(int64(pixels), 10), area)}
}

// areasAbove returns, for each row and for the grid's end, the area of one column above it; nil if that is unknown.
func areasAbove(grid raster.Grid) []float64 {
	area := grid.PixelArea()
	if area == nil {
		return nil
	}
	sums := make([]float64, grid.Size.Y+1)
	for row := range grid.Size.Y {
		sums[row+1] = sums[row] + area(row)
	}
	return sums
}

// enclosed measures the outer ring less the holes, by how much of a column lies above each row.
func enclosed(rings [][]gdal.Point, above func(row float64) float64) (size float64) {
	for k, ring := range rings {
		sum := 0.0
		for i := 1; i < len(ring); i++ {
			sum += (ring[i].X - ring[i-1].X) * (above(ring[i].Y) - above(ring[0].Y))
		}
		if k == 0 {
			size = math.Abs(sum)
		} else {
			size -= math.Abs(sum)
		}
	}
	return size
}
