package engine

import "math/bits"

// keySet gives a number to each of a batch's key hashes, several times faster
// than a map. Now and then it takes two hashes for one, which must cost its
// users nothing but time.
type keySet []struct {
	tag    uint32 // never 0 in a slot that is used
	number int32
}

// newKeySet makes room for n hashes.
func newKeySet(n int) keySet { return keySet(nil).emptied(n) }

// emptied is newKeySet in s's memory, if that is enough.
func (s keySet) emptied(n int) keySet {
	size := 1 << bits.Len(uint(n+n/2))
	if cap(s) < size {
		return make(keySet, size)
	}
	clear(s[:size])
	return s[:size]
}

// find returns the slot that has the hash, or the free one where it belongs.
func (s keySet) find(hash uint64) (at int, tag uint32) {
	tag = uint32(hash>>32) | 1
	for at = int(hash) & (len(s) - 1); s[at].tag != 0 && s[at].tag != tag; {
		at = (at + 1) & (len(s) - 1)
	}
	return at, tag
}

func (s keySet) put(hash uint64, number int32) {
	at, tag := s.find(hash)
	s[at].tag, s[at].number = tag, number
}

func (s keySet) get(hash uint64) (number int32, found bool) {
	at, _ := s.find(hash)
	return s[at].number, s[at].tag != 0
}

// scatter hashes a number. No two have the same hash.
func scatter(n uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	n *= golden
	n = (n ^ n>>32) * golden
	return n ^ n>>32
}
