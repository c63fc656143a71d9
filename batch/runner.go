package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pcraster/batch/internal/folder"
	"pcraster/batch/internal/scene"
	"pcraster/internal/fileset"
	"pcraster/raster"
)

// runner takes scenes through a stage. Small scenes run side by side, each in a lane
// with a share of the threads and the memory. A large one waits until it can have all.
type runner struct {
	Job
	*stage
	folder  folder.Folder
	lanes   raster.Lanes
	written folder.Settler
	// namesScene says that each report's command is to end with its own scene.
	namesScene bool
	// readByScenes returns the names in the folder that scenes read.
	readByScenes func() map[string]bool
	// alone is held for reading by a scene in a lane, and for writing by one that runs alone.
	alone sync.RWMutex

	reporting       sync.Mutex
	result          Result
	finished, total int
}

// runStage does this shard's share of the scenes.
func (job Job) runStage(ctx context.Context, s *stage, scenes []scene.Scene) (*Result, error) {
	if scratch := job.Each.Scratch; scratch != "" && !fileset.Exists(scratch+"/.") {
		return nil, fmt.Errorf("--scratch: %s is not a folder", scratch)
	}
	all := scenes
	scenes = job.Shard.share(all)
	engine := raster.Engine{Threads: job.Each.Threads, Memory: job.Each.Memory}
	r := &runner{Job: job, stage: s, folder: folder.Folder(job.OutDir), lanes: engine.Lanes(len(scenes))}
	r.readByScenes = sync.OnceValue(job.readInOutDir)
	r.Each.Reporting.Command, r.namesScene = job.commandWithoutScenes()
	work, release, err := r.folder.Open(job.Each.Overwrite)
	if err != nil {
		return nil, err
	}
	defer release()
	if !job.Shared { // else the run has locked the folder's basis already
		leave, err := r.folder.LockBasis(ctx, false)
		if err != nil {
			return nil, err
		}
		defer leave()
		if err = job.refuseOtherBasis(s.files.In(ctx), r.folder); err != nil {
			return nil, err
		}
	}
	if job.FitOnly {
		if err = r.folder.WriteRoster(work, s.recipe, all); err != nil {
			return nil, err
		}
	}

	var next atomic.Int64
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.total, r.written = len(scenes), r.folder.StartSettling(stop)
	group, ctx := errgroup.WithContext(ctx)
	for lane := range r.lanes.Count {
		group.Go(func() error {
			runtime.LockOSThread() // PROJ opens its database anew for each thread
			defer runtime.UnlockOSThread()
			staging := filepath.Join(work, strconv.Itoa(lane))
			if err := os.Mkdir(staging, 0o777); err != nil {
				return err
			}
			for i := int(next.Add(1)) - 1; i < len(scenes); i = int(next.Add(1)) - 1 {
				if err := r.process(ctx, scenes[i], staging); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = group.Wait()
	err = cmp.Or(r.written.Finish(), err)
	if logErr := r.folder.WriteLog(work); logErr != nil {
		err = cmp.Or(err, fmt.Errorf("cannot write %s: %w", r.folder.Log(), logErr))
	}
	if err != nil {
		return nil, err
	}
	r.result.Log = r.folder.Log()
	return &r.result, nil
}

// commandWithoutScenes keeps each of a thousand reports from listing a thousand scenes.
func (job Job) commandWithoutScenes() (command []string, hadScenes bool) {
	whole, scenes := job.Each.Reporting.Command, slices.Sorted(slices.Values(job.Scenes))
	command = slices.DeleteFunc(slices.Clone(whole), func(word string) bool {
		_, isScene := slices.BinarySearch(scenes, word)
		return isScene
	})
	return command, len(command) < len(whole)
}

func (r *runner) report(outcome Outcome) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.result.count(outcome)
	r.finished++
	if r.Finished != nil {
		r.Finished(outcome)
	}
	if r.Each.Progress != nil {
		title := "Scenes"
		if r.FitOnly {
			title = "Fitting"
		}
		r.Each.Progress(title, r.finished, r.total)
	}
}

// process does a scene and reports it, once what it wrote is on disk. It returns an error only if the batch must stop.
func (r *runner) process(ctx context.Context, s scene.Scene, staging string) error {
	for inLane := r.lanes.Count > 1; ; {
		a := &attempt{runner: r, scene: s, staging: staging, inLane: inLane}
		outcome, err := r.schedule(ctx, a)
		outcome.scene = s
		switch {
		case errors.Is(err, errTooLarge):
			inLane = false
			continue
		case errors.Is(err, errNameTaken):
			continue
		case err == nil && a.entry.Status == Done:
			r.written.Add(&a.entry, func() { r.report(outcome) })
		case err == nil:
			r.report(outcome)
		}
		return err
	}
}

func (r *runner) schedule(ctx context.Context, a *attempt) (Outcome, error) {
	if a.inLane {
		r.alone.RLock()
		defer r.alone.RUnlock()
		defer r.lanes.Enter()()
	} else {
		r.alone.Lock()
		defer r.alone.Unlock()
	}
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	return a.run(ctx)
}
