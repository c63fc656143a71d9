// Package forest grows random forests (Breiman 2001) and labels pixels with them.
package forest

import (
	"errors"
	"fmt"
	"math"

	"pcraster/internal/kernel"
)

// Limits on a forest.
const (
	MaxTrees = math.MaxUint8 // votes are counted in bytes
	MaxCuts  = 4096          // in one band
)

// Forest is decision trees that vote, as they are saved.
type Forest struct {
	// Cuts has, for each band, the ascending values at which trees part it. They are numbered from 0 through all bands.
	Cuts  [][]float64 `json:"cuts"`
	Trees []Tree      `json:"trees"`
}

// Tree is a decision tree, as it is saved.
type Tree struct {
	// Nodes are listed depth first. A fork is the number of its cut, and is followed by the side for values up to
	// the cut, and then the other. A leaf is -1 for the first class, -2 for the second, and so on.
	Nodes []int32 `json:"nodes"`
}

// Check finds what would make a forest from outside give a wrong result or a panic.
func (f *Forest) Check(bands, classes int) error {
	if len(f.Cuts) != bands {
		return fmt.Errorf("it has cuts for %d bands, not %d", len(f.Cuts), bands)
	}
	for band, cuts := range f.Cuts {
		if len(cuts) > MaxCuts {
			return fmt.Errorf("band %d has %d cuts, and the limit is %d", band+1, len(cuts), MaxCuts)
		}
		for i, cut := range cuts {
			if !(math.Abs(cut) < 1e100) || i > 0 && cut <= cuts[i-1] {
				return fmt.Errorf("the cuts of band %d do not ascend, or pass 1e100", band+1)
			}
		}
	}
	if len(f.Trees) == 0 || len(f.Trees) > MaxTrees {
		return fmt.Errorf("it has %d trees, not 1 to %d", len(f.Trees), MaxTrees)
	}
	for i, tree := range f.Trees {
		if err := checkTree(tree.Nodes, f.cutCount(), classes); err != nil {
			return fmt.Errorf("tree %d %w", i+1, err)
		}
	}
	return nil
}

func checkTree(tree []int32, cuts, classes int) error {
	open := 1 // sides that lack their node
	for _, node := range tree {
		switch {
		case open == 0:
			return errors.New("goes on after its last leaf")
		case int(node) >= cuts:
			return fmt.Errorf("uses cut %d, and there are %d", node, cuts)
		case int(^node) >= classes:
			return fmt.Errorf("has a leaf %d, and there are %d classes", node, classes)
		case node >= 0:
			open++
		default:
			open--
		}
	}
	if open > 0 {
		return errors.New("is cut short")
	}
	return nil
}

func (f *Forest) cutCount() (count int) {
	for _, cuts := range f.Cuts {
		count += len(cuts)
	}
	return count
}

// Leaves counts the leaves of all trees.
func (f *Forest) Leaves() (count int) {
	for _, tree := range f.Trees {
		count += (len(tree.Nodes) + 1) / 2
	}
	return count
}

// Memory estimates what the forest takes while so many threads label pixels, in bytes.
func (f *Forest) Memory(threads int) int64 {
	const leafBytes = 2*4 + 12 // two nodes as they are saved, and a fork
	const workerBytes = 256 << 10
	return int64(f.Leaves())*leafBytes + int64(f.cutCount())*int64(2*cellsPerCut+threads*kernel.SetPixels/8) +
		int64(threads)*workerBytes
}
