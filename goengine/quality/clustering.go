package quality

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Clustering is the average-linkage clustering of at most maxComponentChipCount chips.
type Clustering struct {
	Order     []int     // indices of chips, as the leaves of the dendrogram
	Distances []float32 // root mean square log2 differences, in a square matrix as in Order
	Merges    []Merge
}

// Node is a point of the dendrogram. Position is in units of indices into Clustering.Order.
type Node struct{ Position, Height float64 }

// Merge joins two clusters at Height.
type Merge struct {
	Left, Right Node
	Height      float64
}

type cluster struct {
	leaves      []int
	height      float64
	left, right *cluster
}

// clusterChips clusters the chips with the given Gram matrix.
func clusterChips(chips []int, gram mat.Symmetric) *Clustering {
	getDistance := func(i, j int) float64 { return math.Sqrt(max(gram.At(i, i)+gram.At(j, j)-2*gram.At(i, j), 0)) }
	clusters, distances := make([]*cluster, len(chips)), make([][]float64, len(chips))
	for i := range chips {
		clusters[i] = &cluster{leaves: []int{i}}
		for j := range chips {
			distances[i] = append(distances[i], getDistance(i, j))
		}
	}
	for last := len(chips) - 1; last > 0; last-- {
		a, b, height := 0, 1, math.Inf(1)
		for i := range last + 1 {
			for j, distance := range distances[i][:i] {
				if distance < height {
					a, b, height = j, i, distance
				}
			}
		}
		merged := &cluster{slices.Concat(clusters[a].leaves, clusters[b].leaves), height, clusters[a], clusters[b]}
		weight := float64(len(clusters[a].leaves)) / float64(len(merged.leaves))
		for i := range last + 1 {
			distances[a][i] = weight*distances[a][i] + (1-weight)*distances[b][i]
			distances[i][a] = distances[a][i]
		}
		// The last cluster moves to index b.
		clusters[a], clusters[b], distances[b] = merged, clusters[last], distances[last]
		for i := range last {
			distances[i][b] = distances[i][last]
		}
	}
	result, leaves := new(Clustering), clusters[0].leaves
	for _, i := range leaves {
		result.Order = append(result.Order, chips[i])
		for _, j := range leaves {
			result.Distances = append(result.Distances, float32(getDistance(i, j)))
		}
	}
	result.addMerges(clusters[0], 0)
	return result
}

// addMerges appends the merges within a cluster whose first leaf is at firstPosition, and returns its node.
func (c *Clustering) addMerges(root *cluster, firstPosition int) Node {
	if root.left == nil {
		return Node{Position: float64(firstPosition)}
	}
	left, right := c.addMerges(root.left, firstPosition), c.addMerges(root.right, firstPosition+len(root.left.leaves))
	c.Merges = append(c.Merges, Merge{left, right, root.height})
	return Node{(left.Position + right.Position) / 2, root.height}
}
