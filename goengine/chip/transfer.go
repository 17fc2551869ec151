package chip

import "psaa/goengine/internal/cache"

// Transfer writes d to a cache entry, or reads it from one.
func (d *Design) Transfer(c *cache.Codec) {
	c.TransferString(&d.Source)
	for _, value := range []*int{&d.Columns, &d.Rows, &d.Length} {
		c.TransferValue(value)
	}
	for _, flag := range []*bool{&d.Paired, &d.IsPairingInferred, &d.IsDirectionKnown, &d.NormalizesByProbe, &d.HasUserControls, &d.hasSeparateTargets} {
		c.TransferValue(flag)
	}
	for _, texts := range []*[]string{&d.ChipTypes, &d.Sequence, &d.Category, &d.SetIDs, &d.Notes} {
		c.TransferStrings(texts)
	}
	for _, indices := range []*[]int32{&d.PM, &d.MM, &d.RowProbe, &d.RowSet, &d.RowPosition, &d.nonPMCells, &d.rejectedMM} {
		c.TransferSlice(indices)
	}
	c.TransferValue(&d.Revision)
	c.TransferSlice(&d.Control)
	c.TransferSlice(&d.Regular)
	d.transfer(c)
	if d.hasSeparateTargets {
		d.Targets.transfer(c)
	} else if c.IsReading() {
		d.Targets = d.Grouping
	}
}

func (g *Grouping) transfer(c *cache.Codec) {
	c.TransferStrings(&g.Sets)
	c.TransferSlice(&g.SetStart)
	c.TransferSlice(&g.Members)
}
