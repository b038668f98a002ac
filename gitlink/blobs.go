package gitlink

import "context"

// HeadBlobs returns the hash of each of the named files that HEAD has. It reads trees only, so it
// tells cheaply which files a commit or a checkout has left alone.
func (r *Repo) HeadBlobs(ctx context.Context, paths []string) (map[string]string, error) {
	head, err := r.headSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	for _, path := range paths {
		committed, err := head.file(ctx, path)
		if err != nil {
			return nil, err
		}
		if committed.path != "" {
			blobs[path] = committed.hash
		}
	}
	return blobs, nil
}
