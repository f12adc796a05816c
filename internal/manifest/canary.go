package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

// Canary says which secrets to search for, and where besides the run's own output.
type Canary struct {
	Env      []string   `json:"env,omitempty"`
	Scan     Globs      `json:"scan,omitempty"`
	Confined []Confined `json:"confined,omitempty"`
}

// Confined names values that tests may print, and the files and services' logs that may not hold them.
type Confined struct {
	Env      []string `json:"env"`
	Scan     Globs    `json:"scan,omitempty"`
	Services []string `json:"services,omitempty"`
}

// Confinements describes each pair of a variable and a place that may not hold its value, such as "TOKEN out of logs".
func (c *Canary) Confinements() (all []string) {
	for _, confined := range c.Confined {
		for _, name := range confined.Env {
			for _, pattern := range confined.Scan {
				all = append(all, name+" out of "+pattern)
			}
			for _, service := range confined.Services {
				all = append(all, name+" out of the log of "+service)
			}
		}
	}
	return all
}

func readCanary(parent *table, services []string) *Canary {
	t := parent.table("canary")
	defer t.rejectUnknownKeys()
	if !parent.has("canary") {
		return nil
	}
	c := &Canary{Env: t.set("env", normalVariable), Scan: t.globs("scan")}
	for _, entry := range t.tables("confined") {
		c.Confined = append(c.Confined, readConfined(entry, services))
	}
	slices.SortFunc(c.Confined, func(a, b Confined) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return c
}

func readConfined(t *table, services []string) Confined {
	defer t.rejectUnknownKeys()
	c := Confined{Env: t.set("env", normalVariable), Scan: t.globs("scan")}
	c.Services = t.set("services", func(name string) (string, error) {
		if !slices.Contains(services, name) {
			return "", fmt.Errorf("is not among this profile's services%s", finding.Suggest(name, services))
		}
		return name, nil
	})
	if len(c.Env) == 0 || len(c.Scan)+len(c.Services) == 0 {
		t.problem(t.at, "a confined canary needs env, and scan or services to say where its values may not be")
	}
	return c
}
