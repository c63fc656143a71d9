package raster

import "fmt"

// Note records a decision about the inputs.
type Note struct {
	Kind, Text string
	Warning    bool
}

type notes []Note

func (n *notes) add(kind, format string, args ...any) {
	*n = append(*n, Note{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

func (n *notes) warn(kind, format string, args ...any) {
	*n = append(*n, Note{Kind: kind, Text: fmt.Sprintf(format, args...), Warning: true})
}
