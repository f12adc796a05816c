package secrets

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// selfCheck plants a value beside the real ones, leaks it through the standard
// encoders, and requires the scanner to find and mask each encoding across the
// boundary between two reads. It returns the encodings that it proved.
func selfCheck(canaries []canary) ([]string, error) {
	// These characters make all twelve encodings differ from each other.
	value := `~~~???>>> "<&` + rand.Text()
	s := newScanner(append([]canary{{"planted", value}}, canaries...))
	quoted, _ := json.Marshal(value) // A string always encodes.
	leaks := map[string]string{
		"raw": value, "hex": fmt.Sprintf("%x", value), "hex-upper": fmt.Sprintf("%X", value),
		"percent": url.Values{"token": {value}}.Encode(), "json": string(quoted),
		"base64-twice": base64.StdEncoding.EncodeToString([]byte("x" + base64.StdEncoding.EncodeToString([]byte("yz"+value+"!")))),
	}
	for shift := range 3 {
		embedded := []byte("user:!ab"[:6+shift] + value + "rest")
		leaks[fmt.Sprint("base64-", shift)] = base64.StdEncoding.EncodeToString(embedded)
		leaks[fmt.Sprint("base64url-", shift)] = base64.URLEncoding.EncodeToString(embedded)
	}
	encodings := slices.Sorted(maps.Keys(leaks))
	for _, encoding := range encodings {
		leak := leaks[encoding]
		half := len(leak) / 2
		var hits []hit
		var masked strings.Builder
		twoReads := io.MultiReader(strings.NewReader(leak[:half]), strings.NewReader(leak[half:]))
		_, err := s.Copy(&masked, twoReads, func(h hit) { hits = append(hits, h) })
		if err != nil || !slices.Contains(hits, hit{"planted", encoding}) || masked.String()[half] != '*' {
			return nil, fmt.Errorf("the canary scanner missed a planted value in the encoding %s, so it cannot vouch for this run",
				encoding)
		}
	}
	return encodings, nil
}
