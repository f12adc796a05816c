package observation

import "cmp"

// A Merge is what a merged run observed: the observations of other runs.
type Merge struct {
	// Profiles narrows the claim to some profiles; empty means all that are declared.
	Profiles []string `json:"profiles"`
	Groups   []Group  `json:"groups"`
	// Scenarios names the files that hold them.
	Scenarios []string `json:"scenarios"`
}

// A Group is one run, or the shards of one plan, which are joined as if they were one run.
type Group struct {
	// Inventory names the file that holds it, with no test left to another shard.
	Inventory string         `json:"inventory"`
	Parts     []Observations `json:"parts"`
	// Verdicts holds what each part concluded by itself, by its run id. The merge's verdict does not rest on them.
	Verdicts map[string]string `json:"verdicts,omitempty"`
}

// Pooled is the observations of a group's parts as those of one run.
func (g Group) Pooled() *Observations {
	all := &Observations{Context: g.Parts[0].Context, Strays: map[string][]string{}}
	all.Services = nil
	all.Canaries = nil
	all.Shard = nil
	all.UnsealedArtifacts = nil // Each part answers for its own.
	for _, part := range g.Parts {
		for _, x := range part.Executions {
			x.Part = part.RunID
			all.Executions = append(all.Executions, x)
		}
		all.Signal = cmp.Or(all.Signal, part.Signal)
		all.Rescans.AfterRun = append(all.Rescans.AfterRun, part.Rescans.AfterRun...)
		all.Flags.FailFast = all.Flags.FailFast || part.Flags.FailFast
		for dir, names := range part.Strays {
			all.Strays[dir] = append(all.Strays[dir], names...)
		}
		if part.StartedAt.After(all.StartedAt) {
			all.StartedAt = part.StartedAt
		}
	}
	return all
}

// MissingShards returns the indexes that no part has.
func (g Group) MissingShards() (missing []int) {
	have := map[int]bool{}
	for _, part := range g.Parts {
		if part.Shard != nil {
			have[part.Shard.Index] = true
		}
	}
	for i := 1; len(have) > 0 && i <= g.Parts[0].Shard.Count; i++ {
		if !have[i] {
			missing = append(missing, i)
		}
	}
	return missing
}

// Valid reports whether the group is one run, or only shards that can exist.
func (g Group) Valid() bool {
	for _, part := range g.Parts {
		if part.Shard == nil {
			return len(g.Parts) == 1
		}
		if !part.Shard.Valid() {
			return false
		}
	}
	return len(g.Parts) > 0
}
