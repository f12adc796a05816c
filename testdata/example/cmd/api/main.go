// Command api serves the shop on loopback, at the port in $PORT.
package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"

	"example.com/shop/cart"
)

// commit is what this binary was built from: -ldflags=-X=main.commit=...
var commit = "unknown"

func main() {
	var sessions sync.Map
	http.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		json.NewEncoder(w).Encode(map[string]string{"git_sha": commit})
	})
	http.HandleFunc("POST /sessions", func(w http.ResponseWriter, _ *http.Request) {
		token := rand.Text()
		sessions.Store(token, true)
		log.Print("opened a session") // With the token in this line, canonrun fails the run.
		w.Write([]byte(token))
	})
	http.HandleFunc("POST /total", func(w http.ResponseWriter, r *http.Request) {
		var c cart.Cart
		if _, ok := sessions.Load(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); !ok {
			http.Error(w, "no such session", http.StatusUnauthorized)
		} else if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			json.NewEncoder(w).Encode(c.Total())
		}
	})
	address := "127.0.0.1:" + cmp.Or(os.Getenv("PORT"), "8080")
	log.Print("listening on ", address)
	log.Fatal(http.ListenAndServe(address, nil))
}
