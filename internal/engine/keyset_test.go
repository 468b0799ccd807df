package engine

import (
	"math/rand/v2"
	"testing"
)

func TestKeySetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, 2, 3, 100, 5000} {
		set, want := newKeySet(n), map[uint64]int32{}
		for i := range int32(n) {
			hash := scatter(random.Uint64N(uint64(4 * n)))
			set.put(hash, i)
			want[hash] = i
		}
		for key := range uint64(4*n + 1) {
			number, there := want[scatter(key)]
			if got, found := set.get(scatter(key)); got != number || found != there {
				t.Fatalf("of %d, key %d: got %d, %t; want %d, %t", n, key, got, found, number, there)
			}
		}
	}
}
