package declare

import (
	"github.com/canonrun/canonrun/internal/declare/bodies"
	"github.com/canonrun/canonrun/internal/finding"
)

// Rules lists the rules that this package checks.
var Rules = finding.Rules{
	MisplacedTest, MisnamedTest, UnrunSuite, bodies.UncheckedExample, OrphanCorpus, FocusedSpec,
	bodies.EmptyTest, bodies.SilentReturn, BadDirective,
}
