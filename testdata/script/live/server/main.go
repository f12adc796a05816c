// Command server is the service that the live scripts boot, and their witness.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

func main() {
	log.SetFlags(0)
	commands := map[string]func(args []string){
		"serve": serve, "detach": detach, "idle": idle, "alive": alive, "stop": stop, "squat": squat,
		"leak": leak, "clean": clean, "hits": hits,
	}
	commands[os.Args[1]](os.Args[2:])
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// lifetime ends what a failed script leaves behind.
const lifetime = 2 * time.Minute

func pidFile(pid int) string { return filepath.Join(os.Getenv("TMPDIR"), "pid."+strconv.Itoa(pid)) }

func enlist(pid int) { check(os.WriteFile(pidFile(pid), nil, 0o666)) }

func serve(args []string) {
	commit := flag.String("commit", os.Getenv("CANONRUN_COMMIT"), "the commit to report")
	status := flag.Int("status", http.StatusOK, "the status of /health")
	lines := flag.Int("lines", 0, "how many lines to log first")
	crash := flag.Bool("crash", false, "exit before listening")
	deaf := flag.Bool("deaf", false, "never listen")
	orphan := flag.Bool("orphan", false, "start a process in a session of its own")
	interrupt := flag.Bool("interrupt", false, "interrupt the parent before listening")
	check(flag.CommandLine.Parse(args))
	enlist(os.Getpid())
	time.AfterFunc(lifetime, func() { os.Exit(9) })
	for i := range *lines {
		log.Printf("line %d.", i+1)
	}
	if *crash {
		log.Fatal("cannot open the database")
	}
	if *orphan {
		detach([]string{"idle"})
	}
	if *interrupt {
		check(syscall.Kill(os.Getppid(), syscall.SIGINT))
	}
	if *deaf {
		idle(nil)
	}
	http.HandleFunc("/health", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(*status)
		fmt.Fprintf(w, `{"build": {"git_sha": %q}}`, *commit)
	})
	http.HandleFunc("/log", func(_ http.ResponseWriter, r *http.Request) { log.Print(r.FormValue("text")) })
	http.HandleFunc("/quit", func(http.ResponseWriter, *http.Request) { os.Exit(0) })
	log.Print("listening")
	check(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

// detach runs another of these commands in a session of its own, with its output in $TMPDIR/detached.log.
func detach(args []string) {
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Stderr = must(os.Create(filepath.Join(os.Getenv("TMPDIR"), "detached.log")))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	enlist(cmd.Process.Pid)
}

func idle([]string) { time.Sleep(lifetime) }

// living returns those of this script's servers that still run.
func living() (pids []int) {
	for _, file := range must(filepath.Glob(filepath.Join(os.Getenv("TMPDIR"), "pid.*"))) {
		pid := strings.TrimPrefix(filepath.Ext(file), ".")
		if stat, _ := os.ReadFile("/proc/" + pid + "/stat"); bytes.Contains(stat, []byte("(server)")) && !bytes.Contains(stat, []byte(") Z ")) {
			pids = append(pids, must(strconv.Atoi(pid)))
		} else {
			_ = os.Remove(file)
		}
	}
	return pids
}

func alive([]string) {
	for _, pid := range living() {
		fmt.Println("server", pid)
	}
}

func stop([]string) {
	for _, pid := range living() {
		check(syscall.Kill(pid, syscall.SIGTERM))
	}
}

// squat runs a command while it answers as a healthy service on the port $TAKEN.
func squat(args []string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var requests atomic.Int32
	go http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), fmt.Sprint("TAKEN=", listener.Addr().(*net.TCPAddr).Port))
	_ = cmd.Run()
	fmt.Printf("the squatter lives, and got %d requests\n", requests.Load())
	os.Exit(cmd.ProcessState.ExitCode())
}
