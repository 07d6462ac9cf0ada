package evals

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
)

// Price is dollars per million tokens, for a client that reports no cost.
type Price struct{ Input, Output float64 }

// Of estimates what tokens cost, with cached input at a tenth of the price.
func (p Price) Of(tokens client.TranscriptTokens) float64 {
	return (p.Input*(float64(tokens.Input)+float64(tokens.Cached)/10) + p.Output*float64(tokens.Output)) / 1e6
}

// ParsePrice reads "INPUT,OUTPUT". The price for "" is deliberately high, so
// that a cap errs on the side of stopping.
func ParsePrice(text string) (Price, error) {
	if text == "" {
		return Price{Input: 5, Output: 30}, nil
	}
	first, second, _ := strings.Cut(text, ",")
	in, errIn := strconv.ParseFloat(strings.Trim(first, "$ "), 64)
	out, errOut := strconv.ParseFloat(strings.Trim(second, "$ "), 64)
	if errIn != nil || errOut != nil || !(in >= 0 && out >= 0) || math.IsInf(in+out, 0) {
		return Price{}, fmt.Errorf("the price %q is not INPUT,OUTPUT in dollars per million tokens, such as 1.25,10", text)
	}
	return Price{in, out}, nil
}
