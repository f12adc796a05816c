package shop

import (
	"os"
	"reflect"
	"testing"
)

//canonrun:covers PAY-1
//canonrun:simulated gateway
func TestPaysBack(t *testing.T) {
	t.Run("in full", func(t *testing.T) { t.Log("refunded") })
}

func TestReplica(t *testing.T) { t.Skip("needs a second host") }

func TestBreaks(t *testing.T) {
	if os.Getenv("SHOP_MARK") != "" {
		t.Fatal("broken")
	}
}

func TestFlickers(t *testing.T) {
	if mark := os.Getenv("SHOP_MARK"); mark != "" && os.Mkdir(mark, 0o700) == nil {
		t.Fatal("the first time")
	}
}

type cards struct{}

func (cards) TestVisa(t *testing.T) { t.Log("accepted") }

func TestCards(t *testing.T) {
	v := reflect.ValueOf(cards{})
	for i := range v.NumMethod() {
		t.Run(v.Type().Method(i).Name, v.Method(i).Interface().(func(*testing.T)))
	}
}
