package observation

// A ServiceState is how far a service came.
type ServiceState string

// The states.
const (
	NotStarted ServiceState = "not-started"
	Starting   ServiceState = "starting"
	Crashed    ServiceState = "crashed"
	Unhealthy  ServiceState = "unhealthy"
	Unattested ServiceState = "unattested"
	Healthy    ServiceState = "healthy"
)

// A Service is what was seen of one service.
type Service struct {
	Name  string       `json:"name"`
	State ServiceState `json:"state"`
	Port  int          `json:"port"`
	// External says that the user ran it, so canonrun neither started nor stopped it.
	External bool `json:"external,omitempty"`
	// Attested is the commit that it reported, if that was the right one.
	Attested string `json:"attested,omitempty"`
	// Teardown holds what went wrong in ending it.
	Teardown []string `json:"teardown"`
}

// Canaries says what was searched for, where, and with what result. It holds no value.
type Canaries struct {
	Labels []string `json:"labels"`
	// Proven holds the encodings in which the scanner found a planted value.
	Proven   []string  `json:"proven_encodings"`
	Surfaces []Surface `json:"scanned"`
	Hits     []Hit     `json:"hits"`
	// Problems names what could not be scanned.
	Problems []string `json:"problems"`
}

// A Surface is one sort of thing that was scanned.
type Surface struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

// A Hit is a canary that was found.
type Hit struct {
	Label    string `json:"label"`
	Encoding string `json:"encoding"`
	Surface  string `json:"surface"`
	Test     string `json:"test"`
}
