package main

import (
	"context"
	"fmt"
	"path/filepath"

	"pcraster/bands"
	"pcraster/bands/index"
	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/transform"
)

type call func(context.Context) error

// to binds a job to its function, and drops the result.
func to[Job, Result any](run func(context.Context, Job) (Result, error), job Job) call {
	return func(ctx context.Context) error {
		_, err := run(ctx, job)
		return err
	}
}

// features returns the call for each row of bench/features/table.py.
func features(folder, out string) map[string]call {
	path := func(name string) string { return filepath.Join(folder, name) }
	in := func(name string) pipeline.Input { return pipeline.Input{Files: []string{path(name)}} }
	viewed := func(name string, view raster.View) pipeline.Input {
		return pipeline.Input{Files: in(name).Files, View: view}
	}
	var (
		scene, classes = in("scene.tif"), in("map.tif")
		tiff, vectors  = pipeline.Output{File: out + "/out.tif"}, pipeline.Output{File: out + "/out.gpkg"}
		three, ten     = transform.First(3), transform.First(10)
	)
	rotateBy := func(input pipeline.Input, rotation pipeline.Rotation) call {
		return to(pipeline.Rotate, pipeline.RotateJob{Input: input, Rotation: rotation, Output: tiff})
	}
	rotate := func(input pipeline.Input) call { return rotateBy(input, pipeline.Rotation{Keep: three}) }
	train := func(model cluster.ModelKind, holdout float64) call {
		return to(pipeline.CreateSignatures, pipeline.CreateSignaturesJob{Input: scene, File: out + "/out.json",
			Training: path("fields.gpkg"), Field: "class", Model: model, Holdout: holdout})
	}
	classify := func(signatures string, rule cluster.Rule) call {
		return to(pipeline.Classify, pipeline.ClassifyJob{Signatures: path(signatures), Input: scene, Output: tiff,
			Labelling: pipeline.Labelling{Rule: rule}})
	}
	edit := func(job pipeline.EditClassesJob) call {
		job.Input, job.Output = classes, tiff
		return to(pipeline.EditClasses, job)
	}

	return map[string]call{
		"netcdf": rotate(in("series.nc")),
		"zarr":   rotate(in("series.zarr")),
		"to-netcdf": to(pipeline.Rotate, pipeline.RotateJob{Input: scene, Rotation: pipeline.Rotation{Keep: three},
			Output: pipeline.Output{File: out + "/out.nc"}}),
		"emit":    rotateBy(in("emit"), pipeline.Rotation{Method: transform.MNF, Keep: ten}),
		"average": rotate(viewed("scene.tif", raster.View{Resolution: raster.Resolution{Size: 75}})),
		"bilinear": rotate(viewed("scene.tif",
			raster.View{Resolution: raster.Resolution{Size: 20}, Resampling: "bilinear"})),
		"reproject": rotate(pipeline.Input{Files: []string{path("scene.tif"), path("next-zone.tif")}}),
		"tiles":     rotate(viewed("tiles", raster.View{Mosaic: raster.First})),
		"median":    rotate(viewed("dates", raster.View{Mosaic: raster.Median})),
		"indices": rotate(pipeline.Input{Files: in("deflate.tif").Files, Indices: []index.Index{
			difference("ndvi", 4, 3), difference("ndwi", 2, 4), difference("ndmi", 4, 5), difference("nbr", 4, 6)}}),
		"formula": rotate(pipeline.Input{Files: scene.Files, Bands: selection("own,1,2"),
			Indices: []index.Index{{Name: "own", Formula: "where(b4>b3,log(b4/b3)*sqrt(b5),exp(-b6/b5))"}}}),

		"robust": rotateBy(in("deflate.tif"), pipeline.Rotation{Robust: true, Keep: three}),
		"eof":    rotateBy(in("series.nc"), pipeline.Rotation{Method: transform.EOF, Keep: three}),
		"kernel": rotateBy(scene, pipeline.Rotation{Method: transform.Kernel, Keep: three}),
		"mnf-shift": rotateBy(in("cube.bil"),
			pipeline.Rotation{Method: transform.MNF, Noise: transform.ShiftNoise, Keep: ten}),
		"rx": to(pipeline.Anomaly, pipeline.AnomalyJob{Input: in("cube.bil"), Output: tiff}),
		"target": to(pipeline.Anomaly,
			pipeline.AnomalyJob{Input: in("cube.bil"), Target: path("target.csv"), Output: tiff}),
		"change": to(pipeline.Change, pipeline.ChangeJob{Output: tiff,
			Input: pipeline.Input{Files: []string{path("scene.tif"), path("later.tif")}}}),

		"train":        train(cluster.Gaussian, 0),
		"train-svm":    train(cluster.SVM, 0),
		"train-forest": train(cluster.Forest, 0),
		"holdout":      train(cluster.Gaussian, 0.3),
		"svm":          classify("svm.json", ""),
		"forest":       classify("forest.json", ""),
		"echo":         classify("gaussian.json", cluster.Echo),
		"profile": to(pipeline.Profile,
			pipeline.ProfileJob{Input: pipeline.Input{Files: scene.Files, Bands: selection("1")}, Output: tiff}),

		"legend":         edit(pipeline.EditClassesJob{Legend: path("legend.csv")}),
		"majority":       edit(pipeline.EditClassesJob{Majority: 5}),
		"majority-grass": edit(pipeline.EditClassesJob{Majority: 5}),
		"sieve":          edit(pipeline.EditClassesJob{MinArea: classmap.Size{Value: 6, InPixels: true}}),
		"polygons":       to(pipeline.EditClasses, pipeline.EditClassesJob{Input: in("cover.tif"), Output: vectors}),
		"areas":          to(pipeline.ShowClasses, pipeline.ShowClassesJob{Input: classes}),
		"from-to":        to(pipeline.ShowClasses, pipeline.ShowClassesJob{Input: classes, Later: path("cover.tif")}),
		"sample": to(pipeline.SampleClasses,
			pipeline.SampleClassesJob{Input: classes, Points: 50, File: vectors.File}),
		"assess": to(pipeline.AssessClasses, pipeline.AssessClassesJob{Input: classes,
			Reference: raster.Overlay{File: path("survey.gpkg"), Attribute: "class"}}),
	}
}

func difference(name string, a, b int) index.Index {
	return index.Index{Name: name, Formula: fmt.Sprintf("(b%d-b%d)/(b%[1]d+b%[2]d)", a, b)}
}

func selection(list string) bands.Selection {
	chosen, _ := bands.Parse(list) // the lists above are well formed
	return chosen
}
