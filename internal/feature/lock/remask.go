package lock

import "github.com/mcpvet/mcpvet/internal/model/tooldef"

// remasked is the record as it would be written today. An earlier release masked less, and that is no change of a tool.
func (r Record) remasked(mask func(string) string) Record {
	plain := offer{r.Instructions, r.Tools}.remasked(mask)
	r.Instructions, r.Tools = plain.Instructions, plain.Tools
	if r.Capable != nil {
		r.Capable = new(r.Capable.remasked(mask))
	}
	return r
}

func (o offer) remasked(mask func(string) string) offer {
	listing := tooldef.Listing{Instructions: string(o.Instructions)}
	for _, t := range o.Tools {
		raw, _ := t.MarshalJSON() // it was decoded from JSON
		listing.Tools = append(listing.Tools, tooldef.Tool{Raw: raw})
	}
	return offerOf(listing.Masked(mask))
}
