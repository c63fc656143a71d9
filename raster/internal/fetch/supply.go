package fetch

import (
	"image"

	"pcraster/raster/grid"
	"pcraster/raster/pixel"
)

// Supply is bands that the caller makes for each window, as a mosaic does from plans of its own.
type Supply struct {
	Type   pixel.Type
	Window image.Point
	// Cost is what a supplier takes besides the window.
	Cost        Cost
	NewSupplier func() Supplier
}

// Supplier is one worker's way to a supply.
type Supplier interface {
	// Fill writes a plane for each band, and then one that is 0 where they have no value.
	Fill(buffer []byte, bounds image.Rectangle) error
	Close()
}

// AddSupply starts the one read of a plan's bands. It decides the windows.
func (p *Plan) AddSupply(s *Supply) *Read {
	r := &Read{Placement: grid.Placement{Zoom: 1}, Type: s.Type, supply: s, block: image.Pt(1, 1)}
	p.Reads, p.supply = append(p.Reads, r), s
	return r
}

// IsSupplied reports whether the read is that of a supply.
func (r *Read) IsSupplied() bool { return r.supply != nil }

// ForgetSupplied voids what was supplied so far.
func (p *Plan) ForgetSupplied() {
	p.Store.Forget()
	for _, r := range p.readers {
		r.closeSupplier()
	}
}

func (r *Reader) supplied(buffer []byte, s *Supply, bounds image.Rectangle) error {
	if r.supplier == nil {
		r.supplier = s.NewSupplier()
	}
	return r.supplier.Fill(buffer, bounds)
}

func (h *handles) closeSupplier() {
	if h.supplier != nil {
		h.supplier.Close()
		h.supplier = nil
	}
}

// Buffers are the memory of a reader. Readers that work in turn can share them.
type Buffers struct{ reader Reader }

// Swap exchanges the reader's memory with b's. The reader must then load again.
func (r *Reader) Swap(b *Buffers) {
	other := &b.reader
	r.flat, other.flat = other.flat, r.flat
	r.decodedBuffer, other.decodedBuffer = other.decodedBuffer, r.decodedBuffer
	r.spare, other.spare = other.spare, r.spare
	r.direct.SwapBuffers(&other.direct)
	r.decoded, r.mixer = nil, nil
}
