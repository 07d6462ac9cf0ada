package evals

import (
	"context"
	"errors"
	"sync"

	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
)

// ErrCap means that another run would pass the spend cap.
var ErrCap = errors.New("the spend cap is reached")

// Until a run has been priced, one that was killed is charged firstGuess, and
// each needs firstShare to itself: a small cap then waits to learn the price.
const firstGuess, firstShare = 0.25, 2.0

// Budget divides what is left of a cap among the runs in flight. Their shares
// never add up to more, so runs that keep to theirs cannot pass it together.
type Budget struct {
	cap   float64
	price Price

	mu      sync.Mutex
	changed *sync.Cond
	spend   Spend
	priced  int
	dearest float64
	slots   int // how many runs may want a share at once
	flying  int
	held    float64 // the shares of those in flight
}

// Spend is what the runs so far have cost.
type Spend struct {
	USD float64 `json:"usd"`
	// Estimated is set when some of it comes from tokens or from other runs.
	Estimated bool `json:"estimated"`
	// Unpriced is set when no run reported a cost or tokens: no cap could work.
	Unpriced bool `json:"unpriced"`
}

// NewBudget caps spending at maxUSD; 0 is no cap.
func NewBudget(maxUSD float64, price Price) *Budget {
	b := &Budget{cap: maxUSD, price: price}
	b.changed = sync.NewCond(&b.mu)
	return b
}

// Spent returns the total.
func (b *Budget) Spent() Spend {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spend
}

func (b *Budget) mean() float64 {
	if b.priced == 0 {
		return firstGuess
	}
	return b.spend.USD / float64(b.priced)
}

func (b *Budget) affords(n int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cap == 0 || b.priced == 0 || b.spend.USD+float64(n)*b.mean() <= b.cap+1e-9
}

func (b *Budget) shareAmong(runs int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.slots = runs
}

// Run runs a task within the cap, and returns what it cost.
func (b *Budget) Run(ctx context.Context, r client.Runner, task client.Task) (*client.Trace, float64, error) {
	var err error
	if task.MaxUSD, err = b.admit(); err != nil {
		return nil, 0, err
	}
	trace, err := r.Run(ctx, task)
	return trace, b.charge(trace, task.MaxUSD), err
}

// admit waits for room, and returns the run's share; 0 where no cap applies.
// A share is at least twice the dearest run so far, or else all that is left,
// so near the cap runs go one at a time and are seldom cut short.
func (b *Budget) admit() (share float64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.cap > 0 && !b.spend.Unpriced; b.changed.Wait() {
		free, least := b.cap-b.spend.USD-b.held, 2*b.dearest
		if b.priced == 0 {
			least = firstShare
		}
		if b.flying == 0 && b.priced > 0 && (free <= 0 || free+1e-9 < b.mean()) {
			return 0, ErrCap
		}
		if b.flying == 0 || free > 0 && free+1e-9 >= least {
			share = min(free, max(least, free/float64(max(1, b.slots-b.flying))))
			break
		}
	}
	b.flying, b.held = b.flying+1, b.held+share
	return share, nil
}

func (b *Budget) charge(t *client.Trace, share float64) float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.changed.Broadcast()
	b.flying, b.held = b.flying-1, b.held-share
	cost := t.CostUSD
	switch tokens := t.Tokens; {
	case t.End.Harness() && cost == 0 && len(t.Calls) == 0:
		return 0 // it never reached a model, and must not lower the mean
	case t.Priced:
	case tokens != client.TranscriptTokens{}:
		cost = b.price.Of(tokens)
		b.spend.Estimated = true
	case b.priced > 0 || t.Session != "":
		cost, b.spend.Estimated = b.mean(), true // killed before it could say
	default:
		b.spend.Unpriced = true
		return 0
	}
	b.priced, b.dearest = b.priced+1, max(b.dearest, cost)
	b.spend.USD += cost
	b.spend.Unpriced = false
	return cost
}
