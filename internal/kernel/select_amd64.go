//go:build amd64 && !purego

package kernel

import "golang.org/x/sys/cpu"

// assembly lists the instruction sets of this processor, slowest first.
// GODEBUG=cpu.avx512f=off and cpu.avx2=off shorten the list.
func assembly() []routines {
	x := cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return nil
	}
	avx2 := routines{
		name: "AVX2", within: withinAVX2, blank: blankAVX2, centre: centreAVX2, argMin: argMinAVX2, softMin: softMinAVX2,
		differ: differAVX2, nearer: nearerAVX2, eliminate: eliminateAVX2, order: orderAVX2, powerOfTwo: powerOfTwoAVX2,
		multiplyTile: multiplyTileAVX2, tileColumns: 8, dotAndAdd: dotAndAddAVX2, sweep: sweepAVX2,
		gram: gramAVX2, gramInt16: gramInt16AVX2, int32Lanes: 8, halve: halveAVX2,
	}
	avx2.deinterleave = bySize(deinterleave8AVX2, deinterleave16AVX2, deinterleave32AVX2, deinterleave64AVX2)
	avx2.interleave = bySize(interleave8AVX2, interleave16AVX2, interleave32AVX2, interleave64AVX2)
	avx2.subtract = bySize(subtract8AVX2, subtract16AVX2, subtract32AVX2, subtract64AVX2)
	avx2.runningSum = bySize(runningSum8AVX2, runningSum16AVX2, runningSum32AVX2, runningSum64AVX2)
	avx2.widen.set(widenUint8AVX2, widenInt8AVX2, widenUint16AVX2, widenInt16AVX2, widenInt32AVX2, widenFloat32AVX2)
	avx2.narrow.set(narrowUint8AVX2, nil, narrowUint16AVX2, narrowInt16AVX2, narrowInt32AVX2, narrowFloat32AVX2)
	avx2.affine = [...]affineRoutine{affine1AVX2, affine2AVX2, affine3AVX2, affine4AVX2, affine5AVX2, affine6AVX2}
	avx2.leastLinear = [...]leastRoutine{
		leastLinear1AVX2, leastLinear2AVX2, leastLinear3AVX2, leastLinear4AVX2, leastLinear5AVX2, leastLinear6AVX2,
	}
	avx2.leastQuadratic = [...]leastRoutine{
		leastQuadratic1AVX2, leastQuadratic2AVX2, leastQuadratic3AVX2, leastQuadratic4AVX2, leastQuadratic5AVX2, leastQuadratic6AVX2,
	}
	avx2.quadratic = [...]quadraticRoutine{quadratic1AVX2, quadratic2AVX2, quadratic3AVX2, quadratic4AVX2}
	avx2.extreme[Lowest], avx2.extreme[Highest] = extremeLowestAVX2, extremeHighestAVX2
	avx2.spread[Lowest], avx2.spread[Highest] = spreadLowestAVX2, spreadHighestAVX2
	avx2.descend, avx2.countDown = descendAVX2, countDownAVX2
	avx2.slideCounts, avx2.vote = slideCountsAVX2, voteAVX2
	avx2.exp, avx2.log, avx2.unequal = expAVX2, logAVX2, unequalAVX2
	if !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL || !x.HasAVX512VNNI {
		return []routines{avx2}
	}
	avx512 := routines{
		name: "AVX-512", within: withinAVX512, blank: blankAVX512, centre: centreAVX512, argMin: argMinAVX512, softMin: softMinAVX512,
		differ: differAVX512, nearer: nearerAVX512, eliminate: eliminateAVX512, order: orderAVX512, powerOfTwo: powerOfTwoAVX512,
		multiplyTile: multiplyTileAVX512, tileColumns: 32, dotAndAdd: dotAndAddAVX512, sweep: sweepAVX512,
		gram: gramAVX512, gramInt16: gramInt16AVX512, int32Lanes: 16, deinterleave: avx2.deinterleave, runningSum: avx2.runningSum,
		interleave: avx2.interleave, subtract: avx2.subtract, halve: avx2.halve,
	}
	avx512.widen.set(widenUint8AVX512, widenInt8AVX512, widenUint16AVX512, widenInt16AVX512, widenInt32AVX512, widenFloat32AVX512)
	avx512.narrow.set(narrowUint8AVX512, nil, narrowUint16AVX512, narrowInt16AVX512, narrowInt32AVX512, narrowFloat32AVX512)
	avx512.affine = [...]affineRoutine{affine1AVX512, affine2AVX512, affine3AVX512, affine4AVX512, affine5AVX512, affine6AVX512}
	avx512.leastLinear = [...]leastRoutine{
		leastLinear1AVX512, leastLinear2AVX512, leastLinear3AVX512, leastLinear4AVX512, leastLinear5AVX512, leastLinear6AVX512,
	}
	avx512.leastQuadratic = [...]leastRoutine{
		leastQuadratic1AVX512, leastQuadratic2AVX512, leastQuadratic3AVX512, leastQuadratic4AVX512, leastQuadratic5AVX512, leastQuadratic6AVX512,
	}
	avx512.quadratic = [...]quadraticRoutine{quadratic1AVX512, quadratic2AVX512, quadratic3AVX512, quadratic4AVX512}
	avx512.extreme, avx512.spread, avx512.descend, avx512.countDown = avx2.extreme, avx2.spread, avx2.descend, avx2.countDown
	avx512.slideCounts, avx512.vote = avx2.slideCounts, avx2.vote
	avx512.exp, avx512.log, avx512.unequal = avx2.exp, avx2.log, avx2.unequal
	return []routines{avx2, avx512}
}
