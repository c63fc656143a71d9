package kernel

// VoteStep is the number of pixels that the kernels of the majority filter take at a time.
// They read and write whole steps, so every slice needs the capacity for that.
const VoteStep = 16

func wholeSteps(n int) int { return (n + VoteStep - 1) / VoteStep * VoteStep }

// SlideCounts moves the counts of a class in each column down one row, which enters as another leaves.
func SlideCounts(counts, entering, leaving []uint16, class uint16) {
	n := wholeSteps(len(counts))
	counts, entering, leaving = counts[:n], entering[:n], leaving[:n]
	if active.slideCounts != nil {
		active.slideCounts(&counts[0], &entering[0], &leaving[0], n, class)
		return
	}
	for i := range counts {
		if entering[i] == class {
			counts[i]++
		}
		if leaving[i] == class {
			counts[i]--
		}
	}
}

// Vote lets a class stand for each pixel of a row. Its votes, at most 32767, are the sum of side counts from the
// pixel's own on. With more than the most so far it becomes the winner, and with as many the pixel's own class does.
// A pixel whose own class is 0 keeps its winner.
func Vote(winners, most, own, counts []uint16, side int, class uint16) {
	n := wholeSteps(len(winners))
	winners, most, own, counts = winners[:n], most[:n], own[:n], counts[:n+side-1]
	if active.vote != nil {
		active.vote(&winners[0], &most[0], &own[0], &counts[0], n, side, class)
		return
	}
	var votes uint16
	for _, count := range counts[:side-1] {
		votes += count
	}
	for i := range winners {
		votes += counts[i+side-1]
		if votes > most[i] && own[i] != 0 {
			winners[i] = class
		} else if votes == most[i] {
			winners[i] = own[i]
		}
		most[i] = max(most[i], votes)
		votes -= counts[i]
	}
}
