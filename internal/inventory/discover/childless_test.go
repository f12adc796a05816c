package discover

import (
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestChildless(t *testing.T) {
	const source = `func skip(why string, t *testing.T) { t.Skip(why) }
func start(t *testing.T) { t.Run(os.Args[0], nil) }
func loop(t *testing.T) { loop(t) }
func TestA(t *testing.T) {
	local := start
	t.Run("direct", func(t *testing.T) { t.Skip() })
	t.Run("helper", func(t *testing.T) { skip("no", t) })
	t.Run("named", start)
	t.Run("starts", func(t *testing.T) { t.Skip(); start(t) })
	t.Run("local", func(t *testing.T) { local(t) })
	t.Run("foreign", func(t *testing.T) { other.Do(t) })
	t.Run("recursive", loop)
}`
	runCases(t, []sourceCase{{"uses of t", source, "direct helper"}}, func(s *inventory.Suite) (words []string) {
		for test := range s.Tests() {
			for _, sub := range test.Subtests {
				if sub.Childless {
					words = append(words, sub.Name)
				}
			}
		}
		return words
	})
}
