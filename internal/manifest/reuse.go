package manifest

// Reuse names what may change without making a package run again, unless the package was seen to read it.
type Reuse struct {
	IgnorePaths Globs `json:"ignore_paths,omitempty"`
	// IgnoreEnv holds exact names, sorted.
	IgnoreEnv []string `json:"ignore_env,omitempty"`
}

func readReuse(top *table) Reuse {
	t := top.table("reuse")
	defer t.rejectUnknownKeys(topKeys...)
	return Reuse{IgnorePaths: t.globs("ignore_paths"), IgnoreEnv: t.set("ignore_env", normalVariable)}
}
