package cursor

import "sync"

// sights are what takes a listing of many files to learn. Passes are short and stores can number thousands, so all
// passes share them until the stores are next looked for.
type sights struct {
	canvases cached[map[string]canvas]
	// shelves has those of a transcriptScan by the path of its store, and children the result of childrenByKey by folder.
	shelves, children sync.Map
}

func (r *Reader) sights() *sights {
	return r.seen.Load()
}

func (r *Reader) forgetSights() { r.seen.Store(&sights{}) }
