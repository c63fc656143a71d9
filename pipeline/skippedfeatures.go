package pipeline

// noteSkippedFeatures warns of the features of masks and training areas that mark no pixel.
func (r *run) noteSkippedFeatures() {
	for _, text := range r.inputs.SkippedFeatures() {
		r.warn("skipped-features", "%s", text)
	}
}
