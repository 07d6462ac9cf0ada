package align

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestMatchAnchorsOnUniqueItems(t *testing.T) {
	from, to := strings.Fields("a - - b - - c - -"), strings.Fields("a - - new - - b - - c -")
	if got, want := Match(from, to), []int{0, 1, 2, 6, 7, 8, 9, Absent, 10}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMatchPairsEqualItemsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 5, 50, 2 * maxExactDiff} {
		for _, kinds := range []int{2, 30, 10000} {
			from, to := make([]int, size), make([]int, size+3)
			for _, items := range [][]int{from, to} {
				for i := range items {
					items[i] = random.IntN(kinds)
				}
			}
			last := Absent
			for i, j := range Match(from, to) {
				if j != Absent && (j <= last || from[i] != to[j]) {
					t.Fatalf("%d items of %d kinds: %d is paired with %d", size, kinds, i, j)
				}
				last = max(last, j)
			}
		}
	}
}
