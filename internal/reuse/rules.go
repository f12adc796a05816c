package reuse

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
)

// An objection says why a result does not stand for a package. The zero value says that it does.
type objection struct {
	observation.Cause
	// text is a clause in which "it" is the package. Where it takes work to find, it is left for describe.
	text string
}

func object(rule observation.ReuseRule, text string) objection {
	return objection{observation.Cause{Rule: rule}, text}
}

func objectTo(rule observation.ReuseRule, change inputs.Change) objection {
	return objection{observation.Cause{Rule: rule, File: change.File, Variable: change.Variable}, change.Text}
}

// A rule is one condition for carrying a result.
type rule func(*entry, *result) objection

// rules returns all that decides whether a result is carried. What was read is recorded only of a clean pass, so that comes earlier.
func (p *Plan) rules() []rule {
	return []rule{sameBinary, p.cleanPass, p.sameReads, sameFiles, p.sameEnvironment}
}

func firstObjection(rules []rule, e *entry, r *result) objection {
	for _, rule := range rules {
		if o := rule(e, r); o != (objection{}) {
			return o
		}
	}
	return objection{}
}

// sameBinary is rule 1: the binary would be the same, and would be asked for the same tests. The other settings chose the results.
func sameBinary(e *entry, r *result) objection {
	switch then := r.ground(); {
	case e.keyGap != "":
		return object(observation.SameBinary, e.keyGap)
	case then.Key != e.Key:
		return object(observation.SameBinary, "")
	case then.Selection != e.Selection:
		return object(observation.SameBinary, "other tests of it are selected")
	}
	return objection{}
}

// sameReads is rule 2: each file and variable that the witness saw it read is the same.
func (p *Plan) sameReads(e *entry, r *result) objection {
	switch read := r.ground().Inputs; {
	case !e.hasBinary():
		return objection{}
	case read == nil:
		return object(observation.SameReads, "what it read was not recorded")
	case read.Unknown != "":
		return objectTo(observation.SameReads, inputs.Change{File: read.UnknownFile, Text: read.Unknown})
	default:
		if change := p.checker.Changed(read, e.environ()); change != (inputs.Change{}) {
			return objectTo(observation.SameReads, change)
		}
		return objection{}
	}
}

// cleanPass is rule 3: it ran whole, in one process, and passed, with no child process, cgo or skip. See also unclean.
func (p *Plan) cleanPass(e *entry, r *result) objection {
	then := r.ground()
	neverListed := e.hasBinary() && r.listing == nil
	text := ""
	switch {
	case then.Unfit != "":
		text = then.Unfit
	case len(r.grounds) > 1, then.Tests != e.Tests, neverListed:
		text = notWhole
	case r.barred != "":
		text = r.barred
	case then.Skips > 0 && !p.project.Flags.Short && !r.from.archive.excusesSkips(p.project.Policy, e.pkg, then.Skips):
		text = "it skipped a test, which may run this time"
	default:
		return objection{}
	}
	return object(observation.CleanPass, text)
}

// sameFiles is rule 4: no file that it might have read unseen has changed.
func sameFiles(e *entry, r *result) objection {
	if e.hasBinary() && e.Files != r.ground().Files {
		return object(observation.SameFiles, "")
	}
	return objection{}
}

// sameEnvironment is rule 5: if its code mentions a way to list the environment, no variable has changed.
func (p *Plan) sameEnvironment(e *entry, r *result) objection {
	read := r.ground().Inputs
	if read == nil || read.Lister == "" {
		return objection{}
	}
	env := inputs.NewEnvironment(e.environ(), read.Salt)
	if env.Digest(p.listed(env)) == read.Environment {
		return objection{}
	}

	now := inputs.NewEnvironment(p.project.TestEnviron(p.commit), r.part.Salt)
	change := inputs.Change{Text: "a variable"}
	if changed := differing(now.Hints(p.listed(now)), r.part.Variables); len(changed) > 0 {
		change = inputs.Change{Variable: changed[0], Text: "the variable " + changed[0]}
	}
	change.Text += fmt.Sprintf(" changed, and %s can list the environment", read.Lister)
	return objectTo(observation.SameEnvironment, change)
}

func (p *Plan) listed(env inputs.Environment) []string {
	return env.Listed(p.project.Manifest.Reuse.IgnoreEnv)
}
