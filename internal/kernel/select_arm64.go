//go:build arm64 && !purego

package kernel

// assembly returns NEON, which every arm64 processor has. A kernel that is left out here runs its twin.
func assembly() []routines {
	neon := routines{
		name: "NEON", within: withinNEON, blank: blankNEON, centre: centreNEON, argMin: argMinNEON, softMin: softMinNEON,
		differ: differNEON, nearer: nearerNEON, eliminate: eliminateNEON, powerOfTwo: powerOfTwoNEON,
		multiplyTile: multiplyTileNEON, tileColumns: 8, dotAndAdd: dotAndAddNEON, sweep: sweepNEON,
		gram: gramNEON, gramInt16: gramInt16NEON, int32Lanes: 4, halve: halveNEON,
	}
	neon.deinterleave = bySize(deinterleave8NEON, deinterleave16NEON, deinterleave32NEON, deinterleave64NEON)
	neon.interleave = bySize(interleave8NEON, interleave16NEON, interleave32NEON, interleave64NEON)
	neon.subtract = bySize(subtract8NEON, subtract16NEON, subtract32NEON, subtract64NEON)
	neon.runningSum = bySize(runningSum8NEON, runningSum16NEON, runningSum32NEON, runningSum64NEON)
	neon.widen.set(widenUint8NEON, widenInt8NEON, widenUint16NEON, widenInt16NEON, widenInt32NEON, widenFloat32NEON)
	neon.narrow.set(narrowInt8NEON, narrowInt8NEON, narrowInt16NEON, narrowInt16NEON, narrowInt32NEON, narrowFloat32NEON)
	neon.affine = [...]affineRoutine{affine1NEON, affine2NEON, affine3NEON, affine4NEON, affine5NEON, affine6NEON}
	neon.quadratic = [...]quadraticRoutine{quadratic1NEON, quadratic2NEON, quadratic3NEON, quadratic4NEON}
	neon.leastLinear = [...]leastRoutine{
		leastLinear1NEON, leastLinear2NEON, leastLinear3NEON, leastLinear4NEON, leastLinear5NEON, leastLinear6NEON,
	}
	neon.leastQuadratic = [...]leastRoutine{
		leastQuadratic1NEON, leastQuadratic2NEON, leastQuadratic3NEON,
		leastQuadratic4NEON, leastQuadratic5NEON, leastQuadratic6NEON,
	}
	return []routines{neon}
}
