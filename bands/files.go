package bands

import (
	"maps"
	"path"
	"slices"
	"strings"

	"pcraster/internal/lists"
)

// fileList is the inputs that some bands come from, in their order. It leaves out a known sensor's, whose dates say more.
type fileList struct {
	inputs  []int
	sources map[int]string
	sizes   map[int]int
}

func filesOf(list []Band) fileList {
	files := fileList{sources: map[int]string{}, sizes: map[int]int{}}
	for _, b := range list {
		files.sizes[b.Input]++
		if b.Common == "" {
			files.sources[b.Input] = b.Source
		}
	}
	files.inputs = slices.Sorted(maps.Keys(files.sources))
	return files
}

// names returns the files' names without their endings, and with their folders only if they are needed to tell them apart.
func (f fileList) names() []string {
	var short, long []string
	for _, input := range f.inputs {
		name := f.sources[input]
		if ending := path.Ext(name); !strings.Contains(ending, ":") { // else a variable follows
			name = strings.TrimSuffix(name, ending)
		}
		short, long = append(short, path.Base(name)), append(long, path.Base(path.Dir(name))+" "+path.Base(name))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(short)))) < len(short) {
		return long
	}
	return short
}

// isOfSeveralFiles reports whether the stack that some bands are from has more than one input.
func isOfSeveralFiles(list []Band) bool {
	return slices.ContainsFunc(list, func(b Band) bool { return b.Input > 1 || !b.Named && !strings.HasPrefix(b.Name, "Band ") })
}

// filePairs says which of a scene's files correspond to the fit's, by their names.
type filePairs struct {
	fitted, have fileList
	compared     bool // both stacks have several files
	names        likeness
	inputs       map[int]int // the scene's, by the fit's
	// sameDates is true if the scene has every date of the fit's products.
	sameDates bool
}

func pairFiles(fitted, have []Band) filePairs {
	p := filePairs{fitted: filesOf(fitted), have: filesOf(have), inputs: map[int]int{}}
	if p.compared = isOfSeveralFiles(fitted) && isOfSeveralFiles(have); !p.compared {
		return p
	}
	p.sameDates = !slices.ContainsFunc(fitted, func(want Band) bool {
		return want.Scene != "" && !slices.ContainsFunc(have, func(b Band) bool { return b.Scene == want.Scene })
	})
	p.names = compare(p.fitted.names(), p.have.names())
	liked := lists.Filter(lists.Indexes(0, len(p.fitted.inputs)), func(f int) bool { return p.names.group(f) != nil })
	for _, rivals := range lists.Group(liked, func(f int) int { return p.names.group(f)[0] }) {
		p.pairInOrder(rivals)
	}
	return p
}

// pairInOrder pairs some of the fit's files with those of the scene that are as like each of them, such as one band's dates.
func (p filePairs) pairInOrder(alike []int) {
	group := p.names.group(alike[0])
	if len(group) != len(alike) || slices.ContainsFunc(alike, func(f int) bool { return !slices.Equal(p.names.group(f), group) }) {
		return
	}
	for k, f := range alike {
		p.inputs[p.fitted.inputs[f]] = p.have.inputs[group[k]]
	}
}

// correspond breaks a tie between bands that are alike but for their files. It says yes only if every
// file has a partner: where a series has moved on by a date, the order is what counts.
func (p filePairs) correspond(want, got *Band) bool {
	if want.Scene != "" {
		return p.sameDates && want.Scene == got.Scene
	}
	return len(p.inputs) == len(p.fitted.inputs) && p.inputs[want.Input] == got.Input
}

// opposes reports whether the names of two inputs show that they do not correspond.
func (p filePairs) opposes(fittedInput, haveInput int) bool {
	f, h := slices.Index(p.fitted.inputs, fittedInput), slices.Index(p.have.inputs, haveInput)
	return f >= 0 && h >= 0 && p.names.opposes(f, h)
}
