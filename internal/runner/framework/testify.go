package framework

// testify needs no reader: its methods are subtests.
var _ = register(Framework{Name: "testify", Refused: []string{"testify.m"}, MethodFilter: "testify.m"})
