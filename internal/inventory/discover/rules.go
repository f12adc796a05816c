package discover

import (
	"github.com/canonrun/canonrun/internal/finding"
)

// Rules lists the rules that this package checks.
var Rules = finding.Rules{
	MisplacedTest, MisnamedTest, UnrunSuite, UncheckedExample, OrphanCorpus, FocusedSpec,
	EmptyTest, SilentReturn, BadDirective,
}
