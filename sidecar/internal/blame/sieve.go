package blame

// A sieve rules out most of what is not in a set, for much less than a look into a map.
type sieve [sieveBits / 64]uint64

const sieveBits = 1 << 13

func (s *sieve) add(hash uint64) {
	slot := slotOf(hash)
	s[slot/64] |= 1 << (slot % 64)
}

func (s *sieve) mayHold(hash uint64) bool {
	slot := slotOf(hash)
	return s[slot/64]&(1<<(slot%64)) != 0
}

func slotOf(hash uint64) uint64 { return hash * 0x9e3779b97f4a7c15 >> 32 % sieveBits }
