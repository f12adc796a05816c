// Package subject is built with the witness. Each test does one thing that a real one might.
package subject

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var _ = os.Getenv("BEFORE")

func TestMain(m *testing.M) {
	if os.Getenv("OWN_LOG") != "" {
		flag.Set("test.testlogfile", os.Getenv("OWN_LOG"))
	}
	m.Run()
	os.Getenv("AFTER")
}

func TestReads(t *testing.T) {
	os.Stat("looked")
	os.Stat("opened")
	os.ReadFile("opened")
	os.ReadFile("odd\n\xff")
	os.Mkdir("sub", 0o777)
	root, _ := os.OpenRoot(".")
	os.Chdir("sub")
	os.Lstat("../up")
	root.Open("rooted")
	os.MkdirAll("full/of", 0o777)
	os.RemoveAll("full")
}

func TestConcurrent(t *testing.T) {
	var group sync.WaitGroup
	for range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := range 20000 {
				os.Getenv(fmt.Sprint("V", i%2000))
			}
		}()
	}
	group.Wait()
}

func TestUnnoticed(t *testing.T) {
	for name, read := range map[string]func(){
		"Getenv": func() { os.Getenv("X") },
		"Stat":   func() { os.Stat("missing") },
		"Open":   func() { os.Open("missing") },
	} {
		fmt.Println(name, testing.AllocsPerRun(10, read))
	}
	if runtime.GOOS == "linux" { // Wine has this folder too, and keeps its own descriptors there.
		files, _ := os.ReadDir("/proc/self/fd")
		fmt.Println("files", len(files))
	}
	fmt.Println("goroutines", runtime.NumGoroutine())
}

func TestChild(t *testing.T) {
	own := filepath.Join(t.TempDir(), "log")
	if out, err := exec.Command(os.Args[0], "-test.run=TestInChild", "-test.testlogfile="+own).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if data, _ := os.ReadFile(own); !strings.Contains(string(data), "getenv CHILD") {
		t.Fatalf("the child's own log holds %q", data)
	}
}

func TestInChild(t *testing.T) { os.Getenv("CHILD") }

func TestStartsNothing(t *testing.T) { exec.Command("./missing").Run() }

func TestExit(t *testing.T) { os.Exit(3) }

func TestCrash(t *testing.T) { panic("crash") }

func TestKill(t *testing.T) {
	self, _ := os.FindProcess(os.Getpid())
	self.Kill()
	time.Sleep(time.Minute)
}

func TestOverflow(t *testing.T) {
	for i := range 100000 {
		os.Getenv(fmt.Sprint("V", i))
	}
}

// TestRace has a race that a lock or an atomic counter in the witness would hide.
func TestRace(t *testing.T) {
	shared := 0
	go func() {
		shared++
		os.Stat("first")
	}()
	time.Sleep(100 * time.Millisecond)
	os.Stat("first")
	os.Stat("second")
	shared++
}
