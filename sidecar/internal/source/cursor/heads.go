package cursor

import (
	"cmp"
	"strconv"

	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// headsTable is the index of chats since about Cursor 3.9.
func (p *globalPass) headsTable(column string) guestdb.Table {
	if !p.headColumns[column] || !p.headColumns["composerId"] {
		return guestdb.Table{}
	}
	return p.db.Table("composerHeaders", "composerId", column)
}

// enrich adds the chat's heads to its record, and gives the id of its window if only the index has it.
// No index is complete, and an older one is no longer kept up.
func (p *globalPass) enrich(f *fetcher, rec record) (window string) {
	row := f.getIn(p.headsTable("value"), rec.id)
	head := record{rec.id, f.object("index entry", row)}
	if head.fields == nil {
		head.fields = rawjson.Object{}
	}
	archived := head.fields["isArchived"]
	if row.ID != 0 {
		window = f.getIn(p.headsTable("workspaceId"), rec.id).Text
		if flag := f.getIn(p.headsTable("isArchived"), rec.id).Text; flag == "1" || flag == "0" && archived == "" {
			archived = rawjson.Value(strconv.FormatBool(flag == "1"))
		}
	}
	head.enrich(p.listedHead(f, rec.id).Object())
	head.fields["isArchived"] = cmp.Or(archived, head.fields["isArchived"])
	rec.enrich(head.fields)
	return window
}

// listedHead looks in the index of Cursor 3.0, which is one value.
func (p *globalPass) listedHead(f *fetcher, id string) rawjson.Value {
	heads, _ := p.listedHeads.get(func() (map[string]rawjson.Value, error) {
		index, _ := objectOf(f.getIn(p.items, "composer.composerHeaders"))
		heads := map[string]rawjson.Value{}
		for head := range index["allComposers"].Items() {
			heads[head.Get("composerId").Text()] = head
		}
		return heads, f.err
	})
	return heads[id]
}
