// Package parallel shares work out among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do with 0 to n-1, on every core.
func Each(n int, do func(i int)) {
	var group sync.WaitGroup
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
			do(i - 1)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
}

// Map returns what do makes of each item, in their order.
func Map[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	Each(len(items), func(i int) { results[i] = do(items[i]) })
	return results
}

// Batches is Each for work too small to hand out singly: do gets from..to-1.
// A few hundred items or fewer stay on the caller's goroutine.
func Batches(n int, do func(from, to int)) {
	const size = 500
	if n <= size {
		do(0, n)
		return
	}
	Each((n+size-1)/size, func(i int) { do(i*size, min(n, (i+1)*size)) })
}
