package classmap

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/textfile"
	"pcraster/note"
)

// LegendFile is a user's table of what each class is to become.
type LegendFile struct {
	rows []legendRow
	// ignored are the headings that mean nothing to us.
	ignored []string
}

// legendRow has zero values for empty cells, but for newID.
type legendRow struct {
	textfile.Line
	id       int
	newID    int
	hasNewID bool
	name     string
	colour   cluster.Colour
}

// The columns of a legend file.
const (
	idColumn = iota
	newIDColumn
	nameColumn
	colourColumn
	coverColumn // which we write, and do not read
)

// headings lists what each column may be called, without case, spaces and signs. The first is the best.
var headings = [...][]string{
	idColumn:     {"id", "oldid", "classid", "value", "code", "class"},
	newIDColumn:  {"newid", "newvalue", "newcode", "newclass"},
	nameColumn:   {"name", "classname", "label"},
	colourColumn: {"colour", "color"},
	coverColumn:  {"pixels", "count", "percent", "aream2"},
}

var notOfHeading = regexp.MustCompile(`[^\pL\d]`)

func headingKey(cell string) string { return notOfHeading.ReplaceAllString(strings.ToLower(cell), "") }

// columnOf returns the index of a column among the headings, or -1.
func columnOf(cells []string, column int) int {
	for _, heading := range headings[column] {
		if i := slices.IndexFunc(cells, func(cell string) bool { return headingKey(cell) == heading }); i >= 0 {
			return i
		}
	}
	return -1
}

func isLegendHeader(cells []string) bool {
	return columnOf(cells, idColumn) >= 0 &&
		max(columnOf(cells, newIDColumn), columnOf(cells, nameColumn), columnOf(cells, colourColumn)) >= 0
}

// ReadLegendFile reads a table with the columns id, and any of new_id, name and colour.
func ReadLegendFile(r io.Reader) (*LegendFile, error) {
	header, rows, err := textfile.ReadTable(r, isLegendHeader)
	if errors.Is(err, textfile.ErrNoHeader) {
		err = errors.New("no line names its columns: id, and any of new_id, name and colour")
	}
	if err != nil {
		return nil, err
	}
	f, lineOf := &LegendFile{}, map[int]int{}
	columns, err := f.readHeader(header)
	if err != nil {
		return nil, err
	}
	for _, cells := range rows {
		row, err := readLegendRow(cells, columns)
		if err != nil {
			return nil, err
		}
		if earlier := lineOf[row.id]; earlier > 0 {
			return nil, row.Errorf("class %d is already on line %d", row.id, earlier)
		}
		lineOf[row.id], f.rows = row.Number, append(f.rows, row)
	}
	if len(f.rows) == 0 || len(f.rows) > cluster.MaxClasses {
		return nil, fmt.Errorf("it has %d rows below its headings, not 1 to %d", len(f.rows), cluster.MaxClasses)
	}
	return f, nil
}

func (f *LegendFile) readHeader(header textfile.Row) (columns []int, err error) {
	for column := range coverColumn {
		columns = append(columns, columnOf(header.Cells, column))
	}
	for i, cell := range header.Cells {
		key := headingKey(cell)
		if key == "" || slices.Contains(columns, i) || slices.Contains(headings[coverColumn], key) {
			continue
		}
		if slices.ContainsFunc(columns, func(used int) bool { return headingKey(header.Cell(used)) == key }) {
			return nil, header.Errorf("two columns are named %q", cell)
		}
		f.ignored = append(f.ignored, cell)
	}
	return columns, nil
}

func readLegendRow(cells textfile.Row, columns []int) (row legendRow, err error) {
	row = legendRow{Line: cells.Line, name: textfile.FromInert(cells.Cell(columns[nameColumn]))}
	if cells.Cell(columns[idColumn]) == "" {
		return row, row.Errorf("the id is missing")
	}
	if row.id, err = parseID(cells.Cell(columns[idColumn])); err != nil {
		return row, row.Errorf("%w", err)
	}
	if text := cells.Cell(columns[newIDColumn]); text != "" {
		row.hasNewID = true
		if row.newID, err = parseID(text); err != nil {
			return row, row.Errorf("new_id: %w", err)
		}
		if row.newID != cluster.Deleted && (row.newID < 0 || row.newID > cluster.MaxID) {
			return row, row.Errorf("the new_id %d is not from 1 to %d, nor 0 to delete", row.newID, cluster.MaxID)
		}
	}
	if text := cells.Cell(columns[colourColumn]); text != "" {
		if err = row.colour.UnmarshalText([]byte(text)); err != nil {
			return row, row.Errorf("%w", err)
		}
	}
	if textfile.IsErrorCell(row.name) {
		return row, row.Errorf("the name is a spreadsheet's error, %s", row.name)
	}
	return row, nil
}

// wholeNumber allows the decimals of a spreadsheet, but not three, which may be thousands.
var wholeNumber = regexp.MustCompile(`^'?([-+]?\d{1,10})([.,](00?|0000+))?$`)

func parseID(text string) (int, error) {
	m := wholeNumber.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%.40q is not a whole number", text)
	}
	return strconv.Atoi(m[1])
}

// EditOf returns what the file does to a map's legend. The classes that it lists and the map lacks are added,
// so that every tile of an area gets the same legend.
func (f *LegendFile) EditOf(l Legend) (extended Legend, e cluster.Edit, notes note.List, err error) {
	if f.ignored != nil {
		notes.Add("legend", "the legend's columns %q are not used", f.ignored)
	}
	extended, unlisted := l, slices.Clone(l)
	var absent []Class
	for _, row := range f.rows {
		if i, isOnMap := unlisted.Find(row.id); isOnMap {
			unlisted = slices.Delete(unlisted, i, i+1)
		} else {
			absent, extended = append(absent, Class{ID: row.id}), extended.With(Class{ID: row.id})
		}
	}
	if len(absent) == len(f.rows) {
		return nil, e, nil, fmt.Errorf("none of its ids is on the map, which has %s", Listed(l))
	}
	if absent != nil {
		notes.Warn("legend", "in the legend, but not on the map: %s", Listed(absent))
	}
	if len(unlisted) > 0 {
		notes.Warn("legend", "not in the legend, and so left unchanged: %s", Listed(unlisted))
	}
	extended.Complete()
	e = cluster.Edit{NewIDs: map[int]int{}, Names: map[int]string{}, Colours: map[int]cluster.Colour{}}
	if err = f.move(&e, extended); err == nil {
		err = f.describe(&e, extended)
	}
	return extended, e, notes, err
}

// move merges the rows with one new id, or else with one name.
func (f *LegendFile) move(e *cluster.Edit, l Legend) error {
	byName, isTarget := map[string]legendRow{}, map[int]bool{}
	for _, row := range f.rows {
		leader, isKnown := byName[nameKey(row.name)]
		leads := !isKnown || !leader.hasNewID && (row.hasNewID || row.id < leader.id)
		if leads && row.target() != cluster.Deleted {
			byName[nameKey(row.name)] = row
		}
	}
	isSent := map[int]bool{} // by a new id, its own or its namesake's
	for _, row := range f.rows {
		leader := row
		if !row.hasNewID && row.name != "" {
			leader = byName[nameKey(row.name)]
		}
		if isSent[row.id] = leader.hasNewID; leader.hasNewID {
			isTarget[leader.target()] = true
		}
		e.NewIDs[row.id] = leader.target()
	}
	for _, class := range l {
		to, isListed := e.NewIDs[class.ID]
		if isTarget[class.ID] && !isSent[class.ID] && (!isListed || to == class.ID) {
			return fmt.Errorf("%v has no new_id, and other classes get its id; give it %[2]d too to merge them, "+
				"or another to keep it apart", class, class.ID)
		}
	}
	return nil
}

// target is the id that the row asks for. 0 is nodata, unless it is the class's own.
func (row legendRow) target() int {
	switch {
	case !row.hasNewID:
		return row.id
	case row.newID == 0 && row.id != 0:
		return cluster.Deleted
	}
	return row.newID
}

// describe takes the names and colours that differ from the map's. The others were only left as we wrote them.
func (f *LegendFile) describe(e *cluster.Edit, l Legend) error {
	namer := map[int]legendRow{}
	for _, row := range f.rows {
		i, _ := l.Find(row.id)
		if row.colour != (cluster.Colour{}) && row.colour != l[i].Colour {
			e.Colours[row.id] = row.colour
		}
		to := e.NewIDs[row.id]
		if row.name == "" || row.name == l[i].Name || to == cluster.Deleted {
			continue
		}
		if other, isNamed := namer[to]; isNamed && nameKey(other.name) != nameKey(row.name) {
			return row.Errorf("class %d is to be %q, but line %d makes it %q", to, row.name, other.Number, other.name)
		}
		namer[to], e.Names[row.id] = row, row.name
	}
	return nil
}
