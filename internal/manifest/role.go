package manifest

import "slices"

// A Role is a sort of test, told by where its file lies.
type Role struct {
	Name  string `json:"name"`
	Paths Globs  `json:"paths"`
	Class
	Pinned bool  `json:"pinned,omitempty"`
	Rules  Rules `json:"rules,omitempty"`
	Line   int   `json:"-"`
}

// RoleOf returns the first role that matches a file, or nil if none does.
func (m *Manifest) RoleOf(file string) *Role {
	if len(m.Roles) == 0 {
		return &Role{Name: DefaultRole}
	}
	if i := slices.IndexFunc(m.Roles, func(r Role) bool { return r.Paths.Match(file) }); i >= 0 {
		return &m.Roles[i]
	}
	return nil
}

// RoleNames returns the roles' names, in their order.
func (m *Manifest) RoleNames() []string {
	if len(m.Roles) == 0 {
		return []string{DefaultRole}
	}
	var names []string
	for _, role := range m.Roles {
		names = append(names, role.Name)
	}
	return names
}

// Pins reports whether the lock holds the fingerprints of a role's tests.
func (m *Manifest) Pins(role string) bool { return m.role(role).Pinned }

// role returns the zero Role for a name that is not declared.
func (m *Manifest) role(name string) Role {
	if i := slices.IndexFunc(m.Roles, func(r Role) bool { return r.Name == name }); i >= 0 {
		return m.Roles[i]
	}
	return Role{}
}

func readRole(t *table, taken *[]string) Role {
	defer t.rejectUnknownKeys(topKeys...)
	t.need("paths")
	return Role{
		Name:   readName(t, taken),
		Paths:  t.globs("paths"),
		Class:  readClass(t),
		Pinned: t.flag("pinned"),
		Rules:  readRules(t),
		Line:   t.line(),
	}
}
