//go:build live

//canonrun:real api
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

const twoTeas = `{"Items": [{"Name": "tea", "Cents": 349, "Quantity": 2}]}`

func post(t *testing.T, path, token, body string) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, os.Getenv("API_URL")+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, strings.TrimSpace(string(data))
}

// keepSecret has canonrun fail the run if the value turns up in any output or log.
func keepSecret(t *testing.T, value string) {
	t.Helper()
	file, err := os.OpenFile(os.Getenv("CANONRUN_CANARY_FILE"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := fmt.Fprintln(file, value); err != nil {
		t.Fatal(err)
	}
}

//canonrun:covers API-1 CART-1
//canonrun:scope one session, over HTTP
func TestSessionGetsTotal(t *testing.T) {
	_, token := post(t, "/sessions", "", "")
	keepSecret(t, token)
	if status, total := post(t, "/total", token, twoTeas); status != http.StatusOK || total != "698" {
		t.Errorf("got %d %q, want 200 and 698", status, total)
	}
}

//canonrun:covers API-1
func TestStrangerIsRefused(t *testing.T) {
	if status, _ := post(t, "/total", "made-up", twoTeas); status != http.StatusUnauthorized {
		t.Errorf("got %d, want 401", status)
	}
}
