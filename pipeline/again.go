package pipeline

import (
	"context"
	"errors"

	"pcraster/raster"
)

// unsettled is the error of a writing scan that was the job's first, and contradicted the rules that it wrote by.
type unsettled struct{ findings *raster.Findings }

func (unsettled) Error() string {
	return "the scan found fill, or an alpha band that is data, after the output was begun"
}

// untilSettled runs a job that may scan only once. It starts again in the rare case that the
// scan finds what the probe missed, such as one pixel of fill, so that clean scenes pay nothing.
func untilSettled[R any](ctx context.Context, settings Settings, attempt func(context.Context, Settings) (*R, error)) (*R, error) {
	for {
		result, err := attempt(ctx, settings)
		again, isUnsettled := errors.AsType[unsettled](err)
		if !isUnsettled {
			return result, err
		}
		settings.findings = again.findings
	}
}
