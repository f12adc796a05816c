package buildtags

import (
	"regexp"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
)

const value = `(\\?"[^"]*"|'[^']*'|[^\s"'` + "`" + `;]*)`

var (
	// goCommand matches go and its wrappers, by their names or by that of a variable.
	goCommand = regexp.MustCompile(`\b(go(1[\d.]+|tip|\.exe)?|richgo|tinygo)["',\s]+(test|build|vet|run|install|list|generate|tool|-C)\b|` +
		`\b(gotest\w*|ginkgo|goveralls|go-acc|canonrun|GOFLAGS)\b|\$\{(?i:go(_?(test|cmd|bin|exe|build)\w*)?|ginkgo)\}|` +
		`test[\w-]*\.sh\s+-tags|\}\s+(test|vet)\s`)
	separator = regexp.MustCompile(`&&|\|\||;|\s\|\s`)
	// elsewhere matches the building of another module's program.
	elsewhere = regexp.MustCompile(`\binstall\s[^@]*@(latest|v\d|\$)`)
	onlyFlags = regexp.MustCompile(`^["'\[\s]*(-\S+\s+)*-tags\b`)
	tagsFlag  = regexp.MustCompile(`(?:^|[\s"'=(\[])--?tags(?:=|["'],\s*|\s+)` + value)
	setTo     = regexp.MustCompile(`\b(GOEXPERIMENT|GOOS|GOARCH)\}?(?:=|[ \t]*[:?+]=[ \t]*|[ \t]+=[ \t]+|"?: +)` + value)
	dockerEnv = regexp.MustCompile(`^\s*ENV +(GOEXPERIMENT|GOOS|GOARCH) +` + value)
	word      = regexp.MustCompile(`\$\{[\w-]+\}|[\w.-]+`)
)

var settingNames = []string{inventory.TagsSetting, inventory.ExperimentSetting, inventory.SystemSetting, inventory.ArchSetting}

// A search is one pass over a file. It follows each variable once for each purpose, so its time is linear.
type search struct {
	*file
	seen  map[string]map[string]bool
	found func(inventory.BuildSetting, int)
}

// settings calls found with each setting that the file hands to go, and the line that spells it.
func (f *file) settings(found func(inventory.BuildSetting, int)) {
	s := search{f, map[string]map[string]bool{"flags": {}}, found}
	for _, name := range settingNames {
		s.seen[name] = map[string]bool{}
	}

	aliases := f.aliases()
	for _, statement := range f.statements {
		runsGo := false
		line := statement.line
		for _, text := range separator.Split(statement.text, -1) {
			if isGo(text, aliases) && !elsewhere.MatchString(text) {
				runsGo = true
				f.follow(span{text, line}, s.seen["flags"], s.readTags)
			}
			line += strings.Count(text, "\n")
		}
		if runsGo || f.kind != document || strings.Contains(statement.text, "export ") {
			s.readMatches(setTo, statement)
			s.readMatches(dockerEnv, statement)
		}
		// A workflow's matrix and environment reach go through whatever its steps start.
		if text := strings.TrimPrefix(strings.TrimSpace(statement.text), "- "); f.kind == workflow {
			if m := keyed.FindStringSubmatch(text); onlyFlags.MatchString(text) || m != nil && onlyFlags.MatchString(m[3]) {
				s.readTags(statement)
			}
		}
	}
}

// aliases names the variables that hold a go command.
func (f *file) aliases() map[string]bool {
	aliases := map[string]bool{}
	for name, values := range f.variables {
		for _, v := range values {
			aliases[name] = aliases[name] || goCommand.MatchString(v.text+" test")
		}
	}
	return aliases
}

func isGo(command string, aliases map[string]bool) bool {
	for _, m := range reference.FindAllStringSubmatch(command, -1) {
		if aliases[m[1]] {
			return true
		}
	}
	return goCommand.MatchString(command)
}

func (s search) readTags(in span) { s.readMatches(tagsFlag, in) }

// readMatches takes a setting's values from a pattern's last group, and its name from the one before, if there is one.
func (s search) readMatches(pattern *regexp.Regexp, in span) {
	line := in.line
	counted := 0
	for _, m := range pattern.FindAllStringSubmatchIndex(in.text, -1) {
		name := inventory.TagsSetting
		from := m[len(m)-2]
		to := m[len(m)-1]
		if len(m) > 4 {
			name = in.text[m[2]:m[3]]
		}
		line += strings.Count(in.text[counted:from], "\n")
		counted = from
		s.follow(span{in.text[from:to], line}, s.seen[name], func(values span) {
			for _, w := range word.FindAllString(values.text, -1) {
				if w = strings.TrimRight(w, "."); w != "" && w[0] != '$' {
					s.found(inventory.BuildSetting{Name: name, Value: w}, values.line)
				}
			}
		})
	}
}
