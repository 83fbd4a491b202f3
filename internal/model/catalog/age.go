package catalog

import (
	"cmp"
	"time"
)

// OldAfterDays is the age from which a figure is shown as old. Its points stay, as they are true of its date.
const OldAfterDays = 90

// IsOld reports whether a figure of that date (YYYY-MM-DD) is old. One without a date is not.
func IsOld(date string, now time.Time) bool {
	then, err := time.Parse(time.DateOnly, date)
	return err == nil && now.Sub(then) > OldAfterDays*24*time.Hour
}

// ScoredOn is the date that the score is true of: that of its recency, or else of its listing.
func (f Figures) ScoredOn() string { return cmp.Or(f.LastChecked, f.RegistryChecked) }

// Approximate reports that the tools were counted on another version than the pinned one, or by others on an unknown one.
func (e Entry) Approximate() bool {
	if e.MeasuredVersion == "" {
		return e.Tools != nil && e.ToolsSource != ""
	}
	return e.Tools != nil && e.MeasuredVersion != e.Version
}

// ApproximateFor also holds where version, which is "" if it is not known, is not the one that was counted.
func (e Entry) ApproximateFor(version string) bool {
	return e.Approximate() || e.Tools != nil && version != "" && e.MeasuredVersion != "" && version != e.MeasuredVersion
}

// newest takes each group of figures from whichever has the later date. On one day, looked wins.
func newest(shipped, looked Figures) Figures {
	f := shipped
	if looked.LastChecked != "" && looked.LastChecked >= shipped.LastChecked {
		f = looked
		if shipped.License != "" && (looked.License == "" || shipped.LicenseSource == "package" && IsLicense(shipped.License)) {
			f.License, f.LicenseSource = shipped.License, shipped.LicenseSource
		}
	}
	listing := shipped
	if looked.InRegistry != nil && looked.RegistryChecked >= shipped.RegistryChecked {
		listing = looked
	}
	f.InRegistry, f.RegistryChecked = listing.InRegistry, listing.RegistryChecked
	return f
}
