package app

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/calendar"
	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// ClaimsRequest lists a unit's volatile claims, after any edits that it asks for.
type ClaimsRequest struct {
	Unit        string
	DueOnly     bool
	Add         []string
	Stamp       []string // "due", "all", a claim's number, or words from it
	RecheckDays float64  // for the claims added or stamped
}

// ClaimsResult lists claims in the order stored.
type ClaimsResult struct {
	Claims []ClaimStatus `json:"claims"`
}

// ClaimStatus is one volatile claim.
type ClaimStatus struct {
	Number      int      `json:"number"`
	Claim       string   `json:"claim"`
	Checked     *string  `json:"checked"`
	RecheckDays *float64 `json:"recheck_days"`
	Due         bool     `json:"due"`
}

// Claims adds, stamps and lists a unit's volatile claims.
func (a *App) Claims(ctx context.Context, req ClaimsRequest) (ClaimsResult, error) {
	result := ClaimsResult{Claims: []ClaimStatus{}}
	edits := len(req.Add)+len(req.Stamp) > 0
	if !(req.RecheckDays >= 0 && req.RecheckDays <= 3650) || (req.RecheckDays > 0 && !edits) {
		return result, unit.Inputf("--recheck-days takes up to 3650 days, and goes with --add or --stamp")
	}
	u, err := a.Unit(ctx, req.Unit)
	if err == nil && edits {
		err = editLocked(ctx, u, func(u *repo.Unit) error { return a.editClaims(u.Unit, req) })
	}
	if err == nil {
		_, err = u.Doc()
	}
	if err != nil {
		return result, err
	}
	a.warn(u.Problems)
	result.Claims = a.claimsOf(u.Unit, req.DueOnly)
	return result, nil
}

func (a *App) claimsOf(u *unit.Unit, dueOnly bool) []ClaimStatus {
	claims := []ClaimStatus{}
	for i, claim := range u.Claims {
		if due := u.ClaimDue(claim, a.Now()); due || !dueOnly {
			claims = append(claims, ClaimStatus{i + 1, claim.Text, unit.OrNull(calendar.Date(claim.Checked)), unit.OrNull(claim.RecheckDays), due})
		}
	}
	return claims
}

func (a *App) editClaims(u *unit.Unit, req ClaimsRequest) error {
	for _, text := range req.Add {
		if text = entry.Escape(text); text == "" {
			return unit.Inputf("--add needs the claim's text")
		}
		if err := u.AddClaim(text, req.RecheckDays); err != nil {
			return err
		}
	}
	var stamped []int
	for _, which := range req.Stamp {
		indexes, err := a.selectClaims(u, which)
		if err != nil {
			return err
		}
		stamped = append(stamped, indexes...)
	}
	return u.StampClaims(stamped, a.Now(), req.RecheckDays)
}

func (a *App) selectClaims(u *unit.Unit, which string) ([]int, error) {
	which = strings.ToLower(strings.TrimSpace(which))
	if which == "due" {
		return u.DueClaims(a.Now()), nil
	}
	if n, err := strconv.Atoi(which); err == nil {
		// As words, a mistyped number would stamp any claim that holds its digits.
		if n < 1 || n > len(u.Claims) {
			return nil, unit.Inputf("%s has no claim number %d; 'git evergreen claims %s' lists them", u.Name, n, u.Name)
		}
		return []int{n - 1}, nil
	}
	if i := slices.IndexFunc(u.Claims, func(c unit.Claim) bool { return strings.EqualFold(c.Text, which) }); i >= 0 {
		return []int{i}, nil
	}
	var found []int
	for i, claim := range u.Claims {
		if which == "all" || strings.Contains(strings.ToLower(claim.Text), cmp.Or(which, "\x00")) {
			found = append(found, i)
		}
	}
	if len(found) != 1 && which != "all" {
		return nil, unit.Inputf("--stamp %q fits %d claims; give due, all, or a number from 'git evergreen claims %s'", which, len(found), u.Name)
	}
	return found, nil
}
