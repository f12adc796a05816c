package shop

import "testing"

func TestOnWindows(t *testing.T) { t.Log("a drive letter") }
