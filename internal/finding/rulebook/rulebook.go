// Package rulebook lists every rule. Each is declared beside its check.
package rulebook

import (
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/service"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
)

// All is in the order of the manual.
var All = slices.Concat(
	admission.Rules,
	discover.Rules,
	finding.Rules{manifest.BadManifest, manifest.BadLock, manifest.StaleWaiver, requirement.UnknownRequirement},
	finding.Rules{requirement.UnreadDocument, requirement.UnreadRequirement, requirement.UnknownParent},
	drift.Rules,
	finding.Rules{service.Blocked},
	traceability.Rules,
)
