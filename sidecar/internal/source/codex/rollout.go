package codex

import (
	"cmp"
	"context"

	"github.com/klauspost/compress/zstd"

	"backstory/sidecar/internal/source/internal/sessionlog"
	"backstory/sidecar/internal/source/internal/textlines"
)

// largestWindow bounds the memory that a compressed file can ask for. Zstandard's usual levels need up to 8 MiB.
const largestWindow = 64 << 20

// eachLine is textlines.Each for a file that may be compressed.
func (r rollout) eachLine(ctx context.Context, visit func(textlines.Line) error) error {
	log, err := sessionlog.Open(r.Path)
	if err != nil {
		return err
	}
	defer log.Close()
	content := log.From(0)
	if r.isCompressed() {
		decoder, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(largestWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		content = decoder
	}
	return textlines.Each(content, func(line textlines.Line) error { return cmp.Or(ctx.Err(), visit(line)) })
}

// visit gives the text of each line, for as long as more is wanted.
func (r rollout) visit(ctx context.Context, take func(line string) (more bool)) error {
	return r.eachLine(ctx, func(line textlines.Line) error {
		if !take(line.Text) {
			return textlines.ErrStop
		}
		return nil
	})
}
