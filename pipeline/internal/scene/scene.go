// Package scene holds the open input of a job and the outputs made from it. A job opens a scene, selects its stack,
// claims its outputs, scans to estimate, adds its rasters, writes them in one scan, and commits.
package scene

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"pcraster/bands"
	"pcraster/bands/index"
	"pcraster/internal/batching"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Input is pipeline.Input.
type Input struct {
	Files          []string
	Bands, Exclude bands.Selection
	Indices        []index.Index
	NoData         raster.NoData
	Raw            bool
	raster.View
}

// Setup is what a scene is opened with.
type Setup struct {
	Input      Input
	Engine     raster.Engine
	Scratch    string // as the user gave it, or ""
	NewOutputs func() *output.Set
	Admit      func(batching.Workload) error // if set, it is asked once the stack is selected
}

// Scene is what a job has open.
type Scene struct {
	Input   Input
	Inputs  *raster.Inputs
	Stack   *raster.Stack // once it is selected
	Raw     bool          // the stack's values are used as stored
	Outputs *output.Set
	Notes   note.List
	Refusal error // see [Scene.Refuse]

	engine   *raster.Engine
	admit    func(batching.Workload) error
	findings *raster.Findings // of an earlier attempt
	needs    raster.Needs
	writes   bool // a raster is claimed

	// These belong to the writing scan.
	sinks   pixel.Tee
	steps   []func(context.Context) error
	writers []*output.Writer
	scratch []*os.File
}

// errUnsettled ends an attempt whose writing scan was its first, and contradicted the rules that it wrote by.
var errUnsettled = errors.New("the scan found fill, or an alpha band that is data, after the output was begun")

// Do opens a scene for a job, and closes it afterwards. It starts the job again in the rare case that its only
// scan finds what the probe missed, such as one pixel of fill, so that clean scenes pay nothing.
// So a job must change nothing that outlives its scene.
func Do[Result any](setup Setup, job func(*Scene) (*Result, error)) (*Result, error) {
	if info, err := os.Stat(setup.Scratch); setup.Scratch != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("--scratch: %s is not a folder", setup.Scratch)
	}
	runtime.LockOSThread() // PROJ opens its database anew for each thread that meets a CRS
	defer runtime.UnlockOSThread()
	var findings *raster.Findings
	for {
		inputs, err := raster.Open(setup.Input.View, setup.Input.Files...)
		if err != nil {
			return nil, err
		}
		sc := &Scene{Input: setup.Input, Inputs: inputs, engine: &setup.Engine, admit: setup.Admit, findings: findings}
		sc.Outputs = setup.NewOutputs()
		sc.Outputs.Protect(inputs.Files())
		result, err := attempt(sc, job)
		if !errors.Is(err, errUnsettled) {
			return result, err
		}
		findings = sc.findings
	}
}

func attempt[Result any](sc *Scene, job func(*Scene) (*Result, error)) (*Result, error) {
	defer sc.close()
	return job(sc)
}

func (sc *Scene) close() {
	for _, w := range sc.writers {
		w.Close()
	}
	sc.closeScratch()
	if sc.Stack != nil {
		sc.Stack.Close()
	}
	sc.Inputs.Close()
	sc.Outputs.Close() // last, as removing folders takes handles
}

// AddPlane makes the chunks of the stack that is selected next carry an overlay's values.
func (sc *Scene) AddPlane(o raster.Overlay) error {
	err := sc.Inputs.AddPlane(o)
	sc.Outputs.Protect(sc.Inputs.Files())
	return err
}

// AddLabels is [Scene.AddPlane] for the first plane, if it holds classes: a raster, or an attribute of shapes.
func (sc *Scene) AddLabels(o raster.Overlay) (labels raster.PlaneLabels, err error) {
	if err = sc.AddPlane(o); err != nil {
		return labels, err
	}
	switch labels = sc.Inputs.LabelsOf(0); {
	case labels.IsVector && o.Attribute == "":
		err = fmt.Errorf("say with --field which attribute of %s holds the class; it has %s",
			o.File, cmp.Or(strings.Join(labels.Attributes, ", "), "none"))
	case !labels.IsVector && o.Attribute != "":
		err = fmt.Errorf("--field does not apply: %s is a raster", o.File)
	}
	return labels, err
}

// SelectChosen is [Scene.Select] for the bands that the user chose.
func (sc *Scene) SelectChosen(selection raster.Selection) (err error) {
	if selection.Bands, err = sc.Choose(); err != nil {
		return err
	}
	return sc.Select(selection, sc.Input.Raw)
}

// Select makes the stack, with the input's NoData, and asks whether the job is to go on.
func (sc *Scene) Select(selection raster.Selection, raw bool) (err error) {
	sc.Raw, selection.NoData, selection.Findings = raw, sc.Input.NoData, sc.findings
	selection.Raw = raw
	given := selection.NoData
	if !given.Replace {
		given = selection.Inherited
	}
	if given.Replace { // it is saved with the bands
		for _, chosen := range selection.Bands {
			sc.Inputs.Bands[chosen.Index].GivenNoData = given.Value.String()
		}
	}
	if sc.Stack, err = sc.Inputs.Select(selection); err != nil || sc.admit == nil || sc.findings != nil {
		return err
	}
	pixels := sc.Stack.Grid().Pixels()
	return sc.admit(batching.Workload{Files: sc.Inputs.Files(), Pixels: pixels, Bands: len(selection.Bands)})
}

// Scaling returns the scale and offset of each band of the stack.
func (sc *Scene) Scaling() (scale, offset []float64) { return bands.Scaling(sc.Stack.Bands(), sc.Raw) }

// Unscaling returns the map from the stack's stored values to its values.
func (sc *Scene) Unscaling() transform.Affine {
	return transform.Identity(len(sc.Stack.Bands())).FromStored(sc.Scaling())
}

// Workers returns the number of threads to use.
func (sc *Scene) Workers() int { return sc.engine.Workers() }

// Progress reports on a stage that is no scan.
func (sc *Scene) Progress(stage string, done, total int) {
	if sc.engine.Progress != nil {
		sc.engine.Progress(stage, done, total)
	}
}
