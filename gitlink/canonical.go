package gitlink

// Canonical returns path as a Checkout would spell it: absolute, with symbolic links and letter case
// resolved as far as it exists.
func (f *Finder) Canonical(path string) string {
	return f.canonical(path)
}
