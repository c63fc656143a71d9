package pipeline

import (
	"context"
	"errors"
	"fmt"

	"pcraster/internal/saved"
	"pcraster/pipeline/internal/pictures"
	"pcraster/report"
	"pcraster/transform"
)

// ReportJob shows saved files. It leaves out what needs pixels.
type ReportJob struct {
	// Stats and Signatures are the files to read; either may be "".
	Stats, Signatures string
	// Keep chooses the components to show; by default those that the fit kept.
	Keep      transform.Keep
	Reporting Reporting // without a Preview
	Settings
}

// Report writes the reports that the job names, if any, and returns their content.
func Report(ctx context.Context, job ReportJob) (*report.Report, error) {
	if job.Stats+job.Signatures == "" || job.Reporting.Preview != "" {
		return nil, errors.New("a report needs statistics or signatures, and they hold no pixels for a preview")
	}
	if err := job.Reporting.Check(); err != nil {
		return nil, err
	}
	content, err := readSaved(ctx, job)
	if err != nil || len(job.Reporting.Files) == 0 {
		return content, err
	}
	outputs := job.newOutputs(job.Stats, job.Signatures)
	defer outputs.Close()
	files, err := pictures.ClaimFiles(outputs, pictures.Request(job.Reporting))
	if err != nil {
		return nil, err
	}
	content.Software = software
	if err = files.Save(content); err != nil {
		return nil, err
	}
	return content, outputs.Commit(ctx)
}

func readSaved(ctx context.Context, job ReportJob) (*report.Report, error) {
	content := &report.Report{}
	if job.Signatures != "" {
		s, err := saved.ReadSignatures(ctx, job.Signatures)
		if err != nil {
			return nil, err
		}
		content.Classes, content.Notes = &report.Classes{Signatures: s}, s.Notes
		content.Bands, _ = s.BandMeans()
	}
	if job.Stats == "" {
		return content, nil
	}
	m, err := saved.ReadStats(ctx, job.Stats)
	if err != nil {
		return nil, err
	}
	if content.Classes != nil && saved.IsOfAnotherBasis(content.Classes.Signatures, m) {
		return nil, fmt.Errorf("the classes in %s were measured in components of another basis than that of %s; "+
			"report each file by itself", job.Signatures, job.Stats)
	}
	if !job.Keep.IsZero() || len(m.Components) == 0 {
		m.Components, err = m.Choose(job.Keep)
	}
	content.Model, content.Run = m, report.Run{Bands: m.Used(), Dropped: m.Dropped, Pixels: m.Pixels, Notes: m.Notes}
	return content, err
}
