package fold

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// entry names a row of an energy table.
type entry struct{ table, key string }

func (e entry) String() string { return e.table + " " + e.key }

// rotate returns a 1x1 loop read from its other pair; a table needs only one of the two. Other entries are unchanged.
func (e entry) rotate() entry {
	if e.table == "int11" {
		text := []byte(e.key)
		slices.Reverse(text)
		e.key = string(text)
	}
	return e
}

func decodeBases(bases ...uint8) string {
	text := make([]byte, len(bases))
	for i, base := range bases {
		text[i] = alphabet[base]
	}
	return string(text)
}

func newKeyedEntry(table string, k key) entry {
	w, x, y, z := k.getBases()
	name := []byte(decodeBases(w, x) + "/" + decodeBases(y, z))
	switch table {
	case "dangle5":
		name[1] = '.'
	case "dangle3":
		name[4] = '.'
	}
	return entry{table, string(name)}
}

// newInt11Entry returns the entry of the 1x1 loop 5'-WXU-3' opposite 3'-YZV-5'.
func newInt11Entry(k key, u, v uint8) entry {
	w, x, y, z := k.getBases()
	return entry{"int11", decodeBases(w, x, u) + "/" + decodeBases(y, z, v)}
}

func newSizeEntry(table string, unpaired int) entry { return entry{table, strconv.Itoa(unpaired)} }

// listRequiredEntries returns all entries except the bonuses. Dangles repeat, and 1x1 loops appear in both rotations.
var listRequiredEntries = sync.OnceValue(func() (all []entry) {
	for k := range iteratePairKeys {
		for _, table := range []string{"mismatch", "half", "dangle3", "dangle5"} {
			all = append(all, newKeyedEntry(table, k))
		}
		switch w, x, y, z := k.getBases(); {
		case canPair(x, z):
			all = append(all, newKeyedEntry("stack", k))
		case isWatsonCrick(w, y):
			for u := range uint8(4) {
				all = append(all, newInt11Entry(k, u, baseT-u))
			}
		}
	}
	for tableIndex, table := range []string{"size_bulge", "size_internal", "size_hairpin"} {
		for unpaired := 1 + tableIndex; unpaired <= maxLoop; unpaired++ {
			all = append(all, newSizeEntry(table, unpaired))
		}
	}
	for name := range strings.FieldsSeq("terminalAT asym1 asym2 asym3 asym4 asymMax multiClose multiUnpaired multiBranch add2x3 add1x1GT") {
		all = append(all, entry{"misc", name})
	}
	return all
})

func (e entry) toLowerCase() entry { return entry{strings.ToLower(e.table), strings.ToLower(e.key)} }

var getEntriesByLowerCase = sync.OnceValue(func() map[entry]entry {
	index := map[entry]entry{}
	for _, name := range listRequiredEntries() {
		index[name.toLowerCase()] = name
	}
	return index
})

// findEntry resolves the name of a row, ignoring case.
func findEntry(table, key string) (entry, error) {
	lowerCased := entry{table, key}.toLowerCase()
	if name, isKnown := getEntriesByLowerCase()[lowerCased]; isKnown {
		return name, nil
	}
	if lowerCased.table == "bonus" {
		var loop strand
		loop.encode(key)
		if unpaired := loop.length - 2; unpaired != 3 && unpaired != 4 || !canPair(loop.getBase(0), loop.getBase(loop.length-1)) {
			return entry{}, fmt.Errorf("the key of a bonus is %.40q; it must be 5 or 6 bases, of which the first pairs with the last", key)
		}
		return entry{"bonus", decodeBases(loop.bases[:loop.length]...)}, nil
	}
	for _, name := range listRequiredEntries() {
		if name.table == lowerCased.table {
			return entry{}, fmt.Errorf("table %s has no key %.40q; its keys are like %s", name.table, key, name.key)
		}
	}
	return entry{}, fmt.Errorf("there is no table %.40q; use the names in the built-in energy table", table)
}
