//go:build (amd64 || arm64) && !purego

package kernel

func (c *converters[F]) set(u8, i8, u16, i16, i32, f32 F) {
	*c = converters[F]{u8, i8, u16, i16, i32, f32}
}

// bySize makes a table of routines that is indexed by the bytes of a value.
func bySize[F any](one, two, four, eight F) [9]F { return [9]F{1: one, 2: two, 4: four, 8: eight} }
