package catalog

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
)

const mostNamed = 10

// locate is Locate whose refusal of a folder of projects names them.
func (c *Catalog) locate(ctx context.Context, folder location.Location) (*linker.Workspace, error) {
	w, err := c.Locate(ctx, folder)
	if !protocol.IsProblem(err, protocol.ProblemNoRepository) {
		return w, err
	}
	names := c.Linker.CheckoutsBelow(ctx, folder)
	count := len(names)
	if count == 0 {
		return nil, err
	}
	if count > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("%d more", count-mostNamed))
	}
	folder, _ = folder.Abs() // Locate has done so
	return nil, protocol.NewProblem(protocol.ProblemNoRepository, "%s is not in a git repository, but holds %s (%s); "+advice.GoToOneOfThem,
		folder, english.Plural(count, "repository", ""), english.WordSeries(names, "and"))
}
