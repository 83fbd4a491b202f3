package report

// Outdated says how each pinned package stands against its registry.
type Outdated struct {
	Header
	// Packages are those that update would move, and Unchecked those whose look-up failed.
	Packages  []OutdatedPackage  `json:"packages"`
	Unchecked []UncheckedPackage `json:"unchecked"`
	// UpToDate counts the other pins that were looked up.
	UpToDate int `json:"up_to_date"`
	// Notes tell of releases and entries that were passed over.
	Notes []string `json:"notes"`
}

// PinnedPackage is one package at one version, however many entries have it.
type PinnedPackage struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	// Current is a version, or an image's tag, digest or tag@digest.
	Current string   `json:"current"`
	Servers []string `json:"servers"`
}

// OutdatedPackage is a pin, and the release that it can move to.
type OutdatedPackage struct {
	PinnedPackage
	Latest string `json:"latest"`
	Major  bool   `json:"major"`
}

// UncheckedPackage is a pin of which it is unknown whether it is out of date.
type UncheckedPackage struct {
	PinnedPackage
	Cause string `json:"cause"`
}
