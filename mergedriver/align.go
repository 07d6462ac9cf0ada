package mergedriver

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// absent is the index of what a version does not have.
const absent = -1

// maxExactDiff bounds the items given to the exact diff, whose time is quadratic.
const maxExactDiff = 2000

// maxAnchorDepth bounds how often a stretch is searched for anchors again.
const maxAnchorDepth = 8

func allAbsent(n int) []int { return slices.Repeat([]int{absent}, n) }

// align returns, for each item of from, the index of the same item in to, or
// absent. The indexes increase. It is a patience diff: items that occur once on
// each side are anchors, and only the stretches between them need more work.
func align[T comparable](from, to []T) []int {
	at := allAbsent(len(from))
	alignStretch(from, to, at, 0, 0)
	return at
}

func alignStretch[T comparable](from, to []T, at []int, offset, depth int) {
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		at[0] = offset
		from, to, at, offset = from[1:], to[1:], at[1:], offset+1
	}
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
		at[len(from)] = offset + len(to)
	}
	if len(from) == 0 || len(to) == 0 {
		return
	}
	anchors, related := uniquePairs(from, to)
	anchors = increasing(anchors)
	switch {
	case !related:
	case depth < maxAnchorDepth && slices.Max(anchors) != absent:
		i, j := 0, 0
		for anchor, target := range anchors {
			if target != absent {
				alignStretch(from[i:anchor], to[j:target], at[i:], offset+j, depth+1)
				at[anchor], i, j = offset+target, anchor+1, target+1
			}
		}
		alignStretch(from[i:], to[j:], at[i:], offset+j, depth+1)
	case len(from)+len(to) <= maxExactDiff:
		alignExactly(from, to, at, offset)
	default:
		for i, j := range increasing(pairInOrder(from, to)) {
			if j != absent {
				at[i] = offset + j
			}
		}
	}
}

// uniquePairs pairs the items that occur once on each side, and reports
// whether the sides share any item at all.
func uniquePairs[T comparable](from, to []T) (at []int, related bool) {
	first := make(map[T]int, len(from))
	repeated := make([]bool, len(from))
	for i, item := range from {
		if earlier, seen := first[item]; seen {
			repeated[earlier] = true
		} else {
			first[item] = i
		}
	}
	at = allAbsent(len(from))
	for j, item := range to {
		i, shared := first[item]
		if !shared {
			continue
		}
		if related = true; repeated[i] || at[i] != absent {
			at[i], repeated[i] = absent, true
		} else {
			at[i] = j
		}
	}
	return at, related
}

// pairInOrder pairs the nth occurrence of an item in from with its nth in to.
func pairInOrder[T comparable](from, to []T) []int {
	places := make(map[T][]int, len(to))
	for j, item := range to {
		places[item] = append(places[item], j)
	}
	at := allAbsent(len(from))
	for i, item := range from {
		if left := places[item]; len(left) > 0 {
			at[i], places[item] = left[0], left[1:]
		}
	}
	return at
}

func alignExactly[T comparable](from, to []T, at []int, offset int) {
	codes := map[T]rune{}
	encode := func(items []T) []rune {
		runes := make([]rune, len(items))
		for i, item := range items {
			if codes[item] == 0 {
				codes[item] = rune(len(codes) + 1)
			}
			runes[i] = codes[item]
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a deadline would make the result depend on the machine
	i, j := 0, 0
	for _, diff := range differ.DiffMainRunes(encode(from), encode(to), false) {
		for range utf8.RuneCountInString(diff.Text) {
			if diff.Type == diffmatchpatch.DiffEqual {
				at[i] = offset + j
			}
			if diff.Type != diffmatchpatch.DiffInsert {
				i++
			}
			if diff.Type != diffmatchpatch.DiffDelete {
				j++
			}
		}
	}
}

// increasing returns at with only its longest increasing subsequence left.
// If that is all of it, as it is unless something moved, it returns at itself.
func increasing(at []int) []int {
	if isIncreasing(at) {
		return at
	}
	var tails []int
	previous := allAbsent(len(at))
	for i, value := range at {
		if value == absent {
			continue
		}
		n := len(tails)
		if n > 0 && at[tails[n-1]] >= value {
			n = sort.Search(n, func(k int) bool { return at[tails[k]] >= value })
		}
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	kept := allAbsent(len(at))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i != absent; i = previous[i] {
			kept[i] = at[i]
		}
	}
	return kept
}

func isIncreasing(at []int) bool {
	last := absent
	for _, value := range at {
		if value != absent && value <= last {
			return false
		}
		last = max(last, value)
	}
	return true
}

// chunks cuts three sequences at the items that all of them have. Each such
// item is a chunk, and so is each stretch between them.
func chunks[T comparable](items trio[[]T]) []trio[[]T] {
	inOurs, inTheirs := align(items[base], items[ours]), align(items[base], items[theirs])
	var cut []trio[[]T]
	var done trio[int]
	upTo := func(end trio[int]) {
		if end != done {
			cut = append(cut, trio[[]T]{items[base][done[base]:end[base]], items[ours][done[ours]:end[ours]], items[theirs][done[theirs]:end[theirs]]})
			done = end
		}
	}
	for i := range items[base] {
		if inOurs[i] != absent && inTheirs[i] != absent {
			upTo(trio[int]{i, inOurs[i], inTheirs[i]})
			upTo(trio[int]{i + 1, inOurs[i] + 1, inTheirs[i] + 1})
		}
	}
	upTo(each(items, func(all []T) int { return len(all) }))
	return cut
}

// contains reports whether part is a subsequence of whole.
func contains[T comparable](whole, part []T) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}
