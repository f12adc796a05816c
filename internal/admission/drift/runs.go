package drift

// Runs holds what only two sealed runs can tell.
type Runs struct {
	Old RunSide `json:"old"`
	New RunSide `json:"new"`
	// Requirements were added, removed, renamed, changed, retired, restored, unproven or proven. One can be listed twice.
	Requirements []RunChange `json:"requirements"`
	// Waivers were added or removed; one that was edited is both.
	Waivers []RunChange `json:"waivers"`
	// Reasons holds those that the lock has gained, each under its fate.
	Reasons []RunChange `json:"reasons"`
}

// A RunSide is one of two runs that are compared.
type RunSide struct {
	Name     string `json:"name"`
	Commit   string `json:"commit"`
	Verdict  string `json:"verdict"`
	Complete bool   `json:"complete"`
}

// A RunChange is one thing that differs between two runs.
type RunChange struct {
	Change  string `json:"change"`
	ID      string `json:"id"`
	Details string `json:"details"`
}
