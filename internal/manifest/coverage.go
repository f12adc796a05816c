package manifest

// Coverage holds the floors, in percent. Zero is none.
type Coverage struct {
	// Total is that of all statements, and Changed that of the statements that a branch changed.
	Total   float64 `json:"total,omitempty"`
	Changed float64 `json:"changed,omitempty"`
}

func readCoverage(top *table) Coverage {
	t := top.table("coverage")
	defer t.rejectUnknownKeys(topKeys...)
	return Coverage{Total: t.percent("total"), Changed: t.percent("changed")}
}

func (t *table) percent(key string) float64 {
	const want = "a number from 0 to 100, with no % sign or quotes"
	var percent float64
	if whole, isWhole := t.values[key].(int64); isWhole {
		get[int64](t, key, want)
		percent = float64(whole)
	} else {
		percent, _ = get[float64](t, key, want)
	}

	inRange := percent >= 0 && percent <= 100
	if !inRange {
		t.fail(key, "%s must be %s", key, want)
		return 0
	}
	return percent
}
