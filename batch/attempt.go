package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pcraster/batch/internal/folder"
	"pcraster/batch/internal/ledger"
	"pcraster/batch/internal/scene"
	"pcraster/internal/batching"
	"pcraster/internal/fileset"
	"pcraster/internal/redact"
	"pcraster/internal/saved"
	"pcraster/internal/sidefile"
	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/output"
)

// The ways in which an attempt ends without an outcome of its own.
var (
	errUnchanged = errors.New("the scene is done already")
	errTooLarge  = errors.New("the scene needs more than a lane")
	errNameTaken = errors.New("another process has just taken the scene's name")
)

// laneValues is the most pixels times bands that run in a lane. Above it one scene keeps all threads busy.
const laneValues = 1 << 25

// attempt is one try at a scene.
type attempt struct {
	*runner
	scene   scene.Scene
	staging string
	inLane  bool

	earlier *folder.Entry // nil for a new scene
	entry   folder.Entry
	begun   bool // the journal is this attempt's
	// placed are the names of the files that it has written.
	placed []string
}

// run records any outcome but Done, which must wait until the files are on disk.
func (a *attempt) run(batchCtx context.Context) (Outcome, error) {
	began := time.Now()
	if err := a.chooseName(); err != nil {
		return Outcome{}, err
	}
	ctx, cancel := context.WithCancelCause(batchCtx)
	defer cancel(nil)
	e := &a.entry
	result, err := a.task.run(a.files.In(ctx), a.job(cancel))
	if err == nil {
		err = a.describeOutputs()
	}
	isChanged := errors.As(err, new(ledger.ChangedError))
	switch {
	case err == nil:
		e.Status, e.Pixels, e.Notes = Done, result.Pixels, append(e.Notes, result.Notes...)
	case errors.Is(err, errUnchanged):
		return Outcome{Record: a.earlier.Record, Skipped: true}, nil
	case ctx.Err() != nil:
		return Outcome{}, context.Cause(ctx)
	case errors.Is(err, errTooLarge), errors.Is(err, errNameTaken), isUsage(err):
		return Outcome{}, err
	case a.FitOnly && (system.IsExhausted(err) || isChanged): // the scene is sound, so the basis must have it
		return Outcome{}, err
	case errors.Is(err, pipeline.ErrNoPixels):
		e.Status, e.Reason = Empty, redact.Text(err.Error())
	default:
		e.Status, e.Reason = Failed, redact.Text(err.Error())
	}
	if !isChanged {
		a.noteStale()
	}
	e.Seconds = float64(time.Since(began).Milliseconds()) / 1000
	if e.Status != Done {
		return Outcome{Record: e.Record}, a.record()
	}
	return Outcome{Record: e.Record}, nil
}

// isUsage reports whether an error would be the same for every scene.
func isUsage(err error) bool {
	return errors.As(err, new(output.FormatError)) || errors.As(err, new(pipeline.OptionError))
}

// chooseName gives the scene the name that it had before, else its stem, else that with a part of its ID.
func (a *attempt) chooseName() (err error) {
	s := a.scene
	a.entry = folder.Entry{ID: s.ID, Recipe: a.stage.recipe, Sample: a.sample, Written: ledger.Ledger{}, Record: Record{
		Scene: redact.Name(s.File), Window: scene.WindowText(s.Window, ","), Time: time.Now().UTC().Truncate(time.Second),
	}}
	names, free := []string{s.Stem, s.Stem + "-" + s.ID[:8], s.Stem + "-" + s.ID}, ""
	for i, name := range names {
		found, err := folder.ReadEntry(a.folder.Journal(name))
		switch {
		case err != nil:
			return err
		case found != nil && found.ID == s.ID:
			a.earlier, a.entry.Name, a.entry.Owned = found, found.Name, found.Owned
			a.entry.Written = a.folder.LedgerOf(found)
			return nil
		case found == nil && free == "" && (i > 0 || !s.Clashes && !a.isReserved(name)):
			free = name
		}
	}
	a.entry.Name = free
	if free == "" {
		return fmt.Errorf("other scenes have taken every name for %s", a.entry.Scene)
	}
	return nil
}

// isReserved reports whether outputs of that name could be another scene's, as those of a.classes are a's, or the batch's own.
func (a *attempt) isReserved(name string) bool {
	name = strings.ToLower(name)
	endings := append([]string{saved.ClassesEnding}, a.endings...)
	return name == folder.SharedName || slices.ContainsFunc(endings, func(ending string) bool {
		middle := strings.ToLower(sidefile.Stem(ending))
		return middle != "" && strings.HasSuffix(name, middle)
	})
}

// job returns the main job for this scene.
func (a *attempt) job(cancel context.CancelCauseFunc) pipeline.RotateJob {
	job, stem := a.Each, a.folder.File(a.entry.Name)
	job.Output.File, job.Stats = stem+a.endings[0], ""
	job.Input.Files, job.Input.Window = []string{a.scene.File}, a.scene.Window
	if a.namesScene {
		job.Reporting.Command = append(slices.Clip(job.Reporting.Command), a.scene.File)
	}
	for _, name := range furtherOutputs(&job) {
		*name = stem + asEnding(*name)
	}
	job.Overwrite, job.Staging, job.Progress, job.Admit = true, a.staging, nil, a.admit
	job.Approve = a.approve
	job.Warn = func(text string) {
		a.entry.Notes = append(a.entry.Notes, note.Warning("memory", "%s", text))
	}
	if a.inLane {
		job.Threads, job.Memory, job.Warn = a.lanes.Threads, a.lanes.Memory, func(string) { cancel(errTooLarge) }
	}
	return job
}

// admit decides, once the scene is open, whether there is work to do here, and records that it starts.
func (a *attempt) admit(w batching.Workload) error {
	e, old := &a.entry, a.earlier
	e.Inputs = scene.Stamp(w.Files)
	if old != nil && (old.Status == Done || old.Status == Empty) &&
		old.Recipe == e.Recipe && e.Inputs != "" && old.Inputs == e.Inputs && old.Sample >= e.Sample && a.folder.IsWhole(old) {
		return errUnchanged
	}
	if a.inLane && w.Pixels*int64(w.Bands) > laneValues {
		return errTooLarge
	}
	if err := a.refuseChanged(); err != nil {
		return err
	}
	for _, ending := range a.endings {
		if name := e.Name + ending; !slices.Contains(e.Owned, name) {
			switch file := a.folder.File(name); {
			case !fileset.Exists(file):
			case !a.Each.Overwrite:
				return folder.ForeignError(file)
			case a.readByScenes()[name]:
				return fmt.Errorf("cannot write %s: a scene of this batch reads it; give the outputs a folder of their own", file)
			}
			e.Owned = append(e.Owned, name)
		}
		a.claimHeader(e.Name + ending)
	}
	e.Status = Started
	return a.record()
}

// refuseChanged finds, before the work, the outputs that somebody has changed.
func (a *attempt) refuseChanged() error {
	if a.Each.Overwrite || a.earlier == nil {
		return nil
	}
	var outputs []string
	for _, ending := range a.endings {
		if name := a.entry.Name + ending; slices.Contains(a.entry.Owned, name) {
			outputs = append(outputs, name)
		}
	}
	files := a.folder.WithSideFiles(outputs, a.entry.Written)
	if a.folder.RefuseChanged(files, a.entry.Written) == nil {
		return nil
	}
	// Another run of the same list may have written them since the journal was read.
	if latest, _ := folder.ReadEntry(a.folder.Journal(a.entry.Name)); latest != nil {
		a.entry.Written = a.folder.LedgerOf(latest)
	}
	return a.folder.RefuseChanged(files, a.entry.Written)
}

// approve looks once more for changes, which may have come during the work. It then records
// the new files before they get their names, so that the next run knows them even after a kill.
func (a *attempt) approve(changes []output.Change) error {
	if !a.Each.Overwrite {
		if err := a.entry.Written.RefuseLosses(changes); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if change.Draft != "" {
			a.entry.Written = a.entry.Written.WithDraft(change)
			a.placed = append(a.placed, filepath.Base(change.Name))
		}
	}
	return a.record()
}

// claimHeader takes the name of a flat raster's header. It removes one of ours
// that is damaged or has lost its raster, which would pass for another file's.
func (a *attempt) claimHeader(name string) {
	if !output.HasHeader(name) {
		return
	}
	header := sidefile.Stem(name) + sidefile.Header
	orphan := fileset.Exists(a.folder.File(header)) && !isRaster(a.folder.File(name))
	switch owned := slices.Contains(a.entry.Owned, header); {
	case !owned && !orphan:
		a.entry.Owned = append(a.entry.Owned, header)
	case owned && orphan && !a.readByScenes()[header]:
		_ = os.Remove(a.folder.File(header)) // if it stays, writing the raster says so
	}
}

func isRaster(name string) bool {
	inputs, err := raster.Open(raster.View{}, name)
	if err == nil {
		inputs.Close()
	}
	return err == nil
}

// record writes the entry to the scene's journal. An attempt's first line starts a new journal.
func (a *attempt) record() (err error) {
	journal := a.folder.Journal(a.entry.Name)
	switch {
	case a.begun:
		err = folder.AppendEntry(journal, 0, &a.entry)
	case a.earlier == nil:
		if err = folder.AppendEntry(journal, os.O_EXCL, &a.entry); !errors.Is(err, fs.ErrExist) {
			break
		}
		if other, _ := folder.ReadEntry(journal); other != nil {
			return errNameTaken
		}
		fallthrough // a run died before its first line
	default:
		draft := filepath.Join(a.staging, "journal")
		if err = folder.AppendEntry(draft, os.O_TRUNC, &a.entry); err == nil {
			err = os.Rename(draft, journal)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot keep the record of %s: %w", a.entry.Scene, err)
	}
	a.begun = true
	return nil
}

// describeOutputs enters the files that were placed, each main one before its side files.
func (a *attempt) describeOutputs() error {
	e := &a.entry
	rank := func(name string) int {
		return slices.IndexFunc(a.endings, func(ending string) bool { return sidefile.BelongsTo(name, e.Name+ending) })
	}
	slices.SortFunc(a.placed, func(x, y string) int {
		return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
	for _, name := range a.placed {
		v, err := ledger.VersionOf(a.folder.File(name))
		if err != nil {
			return err
		}
		e.Written = append(e.Written.Without(name), v)
		if filepath.Ext(name) != sidefile.Style { // a scene is whole without it
			e.Outputs = append(e.Outputs, v.File)
		}
	}
	return nil
}

// noteStale warns of outputs from an earlier run that this one did not replace. A batch deletes no result.
func (a *attempt) noteStale() {
	var stale []string
	for _, name := range a.entry.Owned {
		if !slices.ContainsFunc(a.entry.Outputs, func(f File) bool { return f.Name == name }) && fileset.Exists(a.folder.File(name)) {
			stale = append(stale, name)
		}
	}
	if stale != nil {
		// The job's own note is about the same files.
		a.entry.Notes = slices.DeleteFunc(a.entry.Notes, func(n note.Note) bool { return n.Kind == saved.NoteStale })
		a.entry.Notes = append(a.entry.Notes, staleNote(stale...))
	}
}

func staleNote(files ...string) note.Note {
	return note.Warning(saved.NoteStale, "left from an earlier run: %s", strings.Join(files, ", "))
}
