package batch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/internal/sidefile"
	"pcraster/pipeline"
	"pcraster/raster/output"
)

// furtherOutputs are the options that name a file, which a batch takes as endings.
func furtherOutputs(job *pipeline.RotateJob) []*string {
	all := []*string{&job.Labelling.Confidence, &job.Labelling.Probability, &job.Reporting.Preview}
	job.Reporting.Files = slices.Clone(job.Reporting.Files) // copies of the job share the list
	for i := range job.Reporting.Files {
		all = append(all, &job.Reporting.Files[i])
	}
	return slices.DeleteFunc(all, func(name *string) bool { return *name == "" })
}

func asEnding(name string) string { return "." + strings.TrimPrefix(name, ".") }

// outputEndings make, after a scene's name, the names of its outputs. The main one comes first.
func (job Job) outputEndings() (endings []string, err error) {
	extension, err := job.Each.Output.Format.Extension()
	endings = job.task().endings(extension)
	for _, name := range furtherOutputs(&job.Each) {
		endings = append(endings, asEnding(*name))
	}
	return endings, err
}

// checkEndings refuses those that would fail every scene. Letter case does not tell files apart everywhere.
func (job Job) checkEndings() error {
	endings, err := job.outputEndings()
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, ending := range endings {
		if strings.ContainsRune(ending, filepath.Separator) {
			return fmt.Errorf("in a batch %q is added to each scene's name, so it cannot have a folder", ending[1:])
		}
		for _, name := range job.withSideEndings(ending) {
			if taken[strings.ToLower(name)] {
				return fmt.Errorf("two outputs of each scene would both be NAME%s; "+
					"give one of them a longer ending, such as other%s", name, ending)
			}
			taken[strings.ToLower(name)] = true
		}
	}
	return nil
}

// withSideEndings adds those of the side files that are named after an output's stem: a header, and a thematic raster's style.
func (job Job) withSideEndings(ending string) []string {
	all, stem := []string{ending}, sidefile.Stem(ending)
	if output.HasHeader(ending) {
		all = append(all, stem+sidefile.Header)
	}
	further := slices.ContainsFunc(furtherOutputs(&job.Each), func(name *string) bool { return asEnding(*name) == ending })
	if stem == classesSuffix && !further || ending == asEnding(job.Each.Labelling.Confidence) {
		all = append(all, stem+sidefile.Style)
	}
	return all
}
