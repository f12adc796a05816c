package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// leaks returns $SECRET in the twelve encodings, as real encoders write it.
func leaks() []string {
	secret := os.Getenv("SECRET")
	once := base64.StdEncoding.EncodeToString([]byte(secret))
	all := []string{
		secret, fmt.Sprintf("%x", secret), fmt.Sprintf("%X", secret), url.QueryEscape(secret),
		string(must(json.Marshal(secret))), base64.StdEncoding.EncodeToString([]byte(once)),
	}
	for _, before := range []string{"", "a", "a:"} {
		all = append(all, base64.StdEncoding.EncodeToString([]byte(before+secret)), base64.URLEncoding.EncodeToString([]byte(before+secret)))
	}
	return all
}

func leak([]string) { fmt.Println(strings.Join(leaks(), "\n")) }

// clean fails if a file under the paths, or its name, holds any ten bytes of a leak.
func clean(paths []string) {
	for _, path := range paths {
		check(filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data := append(must(os.ReadFile(name)), name...)
			for _, leak := range leaks() {
				for i := 0; i+10 <= len(leak); i++ {
					if bytes.Contains(data, []byte(leak[i:i+10])) {
						log.Fatalf("%s holds %s", name, leak[i:i+10])
					}
				}
			}
			return nil
		}))
	}
}

// hits prints a run's finding codes, and in how many encodings each canary was found where.
func hits(args []string) {
	var run struct {
		Findings []struct{ Code string }
		Canaries struct {
			Hits []struct{ Label, Surface, Test string }
		}
	}
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(args[0], "run.json"))), &run))
	counts := map[string]int{}
	for _, f := range run.Findings {
		counts[f.Code]++
	}
	for _, h := range run.Canaries.Hits {
		if strings.HasPrefix(h.Surface, "the artifact ") {
			h.Surface = "the artifact " + filepath.Base(h.Surface) // Its folder has a random name.
		}
		counts[strings.TrimSuffix(h.Label+", "+h.Surface+", "+h.Test, ", ")]++
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Println(counts[key], key)
	}
}
