package thematic

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/note"
	"pcraster/raster"
)

func (m *Map) openLabels(labels raster.Overlay) error {
	switch {
	case labels.File == "":
		return nil
	case m.isReference:
		_, err := m.AddLabels(labels)
		return err
	}
	err := m.AddPlane(labels)
	if err == nil && m.Inputs.LabelsOf(0).IsVector {
		err = fmt.Errorf("%s is no raster; 'classes assess' compares a map with points or polygons", m.labels)
	}
	return err
}

// isLabel is false of the value of --nodata in a later map, and of a reference's 0 unless that is meant as a class:
// if it has a name, or the map has such a class.
func (m *Map) isLabel(c classmap.Class) bool {
	if !m.isReference {
		return m.Input.NoData.Value != bands.Some(float64(c.ID))
	}
	_, isOnMap := m.Legend.Find(0)
	return c.ID != 0 || isOnMap || c.Name != "" && !noClass.MatchString(c.Name)
}

// Labels returns the labels that lie on the map's valid pixels, after [Map.Count], and the pixels of each pair.
func (m *Map) Labels() (classmap.Labels, map[classmap.Pair]classmap.Cover, error) {
	file, found := m.Inputs.LabelsOf(0), map[int]classmap.Cover{}
	for pair, cover := range m.tally.Pairs {
		found[pair.Label] = classmap.Cover{Pixels: found[pair.Label].Pixels + cover.Pixels}
	}
	labels := classmap.Labels{
		Legend: legendOf(file.Legend, found), ByName: file.ByName, ByID: file.IsVector && !file.ByName,
	}
	labels.Legend = slices.DeleteFunc(labels.Legend, func(c classmap.Class) bool {
		return c.Pixels == 0 || !m.isLabel(c)
	})
	for i, c := range labels.Legend {
		if file.IsVector && c.ID >= 0 && c.ID < len(file.Names) {
			labels.Legend[i].Name = file.Names[c.ID]
		}
	}
	if i, isKept := labels.Find(0); !isKept && found[0].Pixels > 0 {
		m.Notes.Add("unlabelled", "0 in %s is taken as no label", m.labels)
	} else if isKept && m.isReference && !labels.Legend[i].IsNamed() {
		m.Notes.Warn("class-zero", "0 in %s is taken as the map's class 0; if it marks no label, declare it as nodata",
			m.labels)
	}
	var unmapped int64
	for label, cover := range m.tally.Unmapped {
		if m.isLabel(classmap.Class{ID: label}) {
			unmapped += cover.Pixels
		}
	}
	if unmapped > 0 {
		m.Notes.Add("unmapped", "left out of %s, for lying where the map has no class: %s",
			m.labels, note.Counted(unmapped, "pixel", "pixels"))
	}
	if len(labels.Legend) == 0 {
		return labels, nil, fmt.Errorf("%s misses the map: it labels none of the pixels that have a class in %s; "+
			"check the CRS of both", m.labels, m.band.Source)
	}
	if len(labels.Legend) > cluster.MaxClasses {
		return labels, nil, fmt.Errorf("%s has %d different labels, and the limit is %d",
			m.labels, len(labels.Legend), cluster.MaxClasses)
	}
	return labels, m.tally.Pairs, nil
}

// noClass matches what programs call the pixels without a class.
var noClass = regexp.MustCompile(`(?i)^(un(classified|labell?ed|known|defined)|background|no[ _-]?data|none|fill)$`)

// Compare sets the map's classes against the labels, after [Map.Count].
func (m *Map) Compare() (*classmap.Comparison, error) {
	labels, pairs, err := m.Labels()
	if err != nil {
		return nil, err
	}
	c, err := classmap.Compare(m.Legend, labels, pairs)
	if err != nil {
		return nil, fmt.Errorf("cannot match %s with the map: %w", m.labels, err)
	}
	m.Notes = append(m.Notes, c.Notes...)
	return c, nil
}

// Assess is [Map.Compare] with a reference. It leaves out the classes that have neither pixels nor samples.
func (m *Map) Assess() (*classmap.Comparison, error) {
	c, err := m.Compare()
	if err != nil {
		return nil, err
	}
	c.DropEmpty()
	counts := c.Counts()
	var unsampled, single []classmap.Class
	var unsampledPixels, onUnknown int64
	for i, class := range c.Classes {
		if class.Pixels > 0 && counts.Mapped(i) == 0 {
			unsampled, unsampledPixels = append(unsampled, class), unsampledPixels+class.Pixels
		} else if counts.Mapped(i) == 1 {
			single = append(single, class)
		}
		if slices.ContainsFunc(c.Unknown, func(label classmap.Class) bool { return label.ID == class.ID }) {
			onUnknown += counts.Referenced(i)
		}
	}
	if onUnknown == counts.Count() {
		return nil, fmt.Errorf("none of the labels in %s is a class of the map: they are %s, and the map has %s; "+
			"name its classes with 'classes edit', or choose another --field",
			m.labels, labelList(c.Unknown), classmap.Listed(m.Legend))
	}
	if c.Unknown != nil {
		m.Notes.Warn("unknown-labels", "the map has no class for %s in %s, so it is wrong for %s",
			labelList(c.Unknown), m.labels, note.Counted(onUnknown, "sample", "samples"))
	}
	if unsampled != nil {
		m.Notes.Warn("unsampled", "no sample lies in %s, so the weighted figures and estimated areas leave out "+
			"%.3g%% of the map", classmap.Listed(unsampled), 100*float64(unsampledPixels)/float64(m.Legend.Total().Pixels))
	}
	if single != nil {
		m.Notes.Warn("unsampled", "a single sample lies in %s, which widens every interval", classmap.Listed(single))
	}
	return c, nil
}

// labelList gives labels as their file has them.
func labelList(labels []classmap.Class) string {
	const most = 8
	var texts []string
	for _, label := range labels[:min(len(labels), most)] {
		if label.IsNamed() {
			texts = append(texts, strconv.Quote(label.Name))
		} else {
			texts = append(texts, strconv.Itoa(label.ID))
		}
	}
	if len(labels) > most {
		texts = append(texts, "...")
	}
	return strings.Join(texts, ", ")
}
