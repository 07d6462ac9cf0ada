package rules

import (
	"fmt"
	"time"
)

// Date is a day, as YYYY-MM-DD.
type Date string

// DateOf returns the day of a moment, in its own zone.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// ParseDate reads YYYY-MM-DD, or YYYY-MM as that month's last day: makers
// often announce only a month.
func ParseDate(text string) (Date, error) {
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return DateOf(t), nil
	}
	if t, err := time.Parse("2006-01", text); err == nil {
		return DateOf(t.AddDate(0, 1, -1)), nil
	}
	return "", fmt.Errorf("%q is not a date; write YYYY-MM-DD", text)
}

// UnmarshalTOML takes a date with or without quotes.
func (d *Date) UnmarshalTOML(value any) (err error) {
	if t, ok := value.(time.Time); ok {
		*d = DateOf(t)
		return nil
	}
	*d, err = ParseDate(fmt.Sprint(value))
	return err
}

// Time is the start of the day in UTC.
func (d Date) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d)) // checked where it was read
	return t
}

// DaysFrom counts the days from now until d; it is negative once d has passed.
func (d Date) DaysFrom(now time.Time) int {
	return int((d.Time().Unix() - DateOf(now).Time().Unix()) / (24 * 60 * 60))
}
