package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

type record struct {
	count   int
	numbers []int32
	texts   []string
}

func (r *record) transfer(c *Codec) {
	c.TransferValue(&r.count)
	c.TransferSlice(&r.numbers)
	c.TransferStrings(&r.texts)
}

// memoizeRecord checks the result, and reports whether it was computed.
func memoizeRecord(t *testing.T, store *Store, key *Key) (isComputed bool) {
	t.Helper()
	expected, actual := record{7, []int32{1, -2}, []string{"a", "", "bcd"}}, record{}
	err := store.Memoize(key, actual.transfer, func() error { actual, isComputed = expected, true; return nil })
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Fatalf("record %+v, error %v", actual, err)
	}
	return isComputed
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func getEntryPath(store *Store, key *Key) string {
	return filepath.Join(store.Directory, key.GetDigest()+entrySuffix)
}

func TestCorruptEntriesAreRecomputed(t *testing.T) {
	store, key := &Store{Directory: t.TempDir(), MaxBytes: 1 << 20}, NewKey("a")
	if !memoizeRecord(t, store, key) || memoizeRecord(t, store, key) {
		t.Fatal("expected one miss and then a hit")
	}
	content, _ := os.ReadFile(getEntryPath(store, key))
	for offset := range content {
		flipped := slices.Clone(content)
		flipped[offset] ^= 0x41
		for _, corrupt := range [][]byte{flipped, content[:offset]} {
			writeFile(t, getEntryPath(store, key), corrupt)
			if !memoizeRecord(t, store, key) {
				t.Fatalf("corruption at byte %d was accepted", offset)
			}
		}
	}
	writeFile(t, getEntryPath(store, NewKey("b")), content)
	if !memoizeRecord(t, store, NewKey("b")) {
		t.Error("the entry of another key was accepted")
	}
}

func TestUnusableStoresOnlyRecompute(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	writeFile(t, path, nil)
	for _, store := range []*Store{nil, {Directory: filepath.Join(path, "designs"), MaxBytes: 1 << 20}} {
		for range 2 {
			if !memoizeRecord(t, store, NewKey()) {
				t.Errorf("%+v had an entry", store)
			}
		}
	}
}

func TestLeastRecentlyUsedEntryIsEvicted(t *testing.T) {
	store := &Store{Directory: t.TempDir(), MaxBytes: 1 << 20}
	for i := range 2 {
		memoizeRecord(t, store, NewKey(i))
		if err := os.Chtimes(getEntryPath(store, NewKey(i)), time.Time{}, time.Unix(int64(1+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	info, _ := os.Stat(getEntryPath(store, NewKey(0)))
	store.MaxBytes = 2 * info.Size()
	memoizeRecord(t, store, NewKey(0))
	memoizeRecord(t, store, NewKey(2))
	if memoizeRecord(t, store, NewKey(0)) || memoizeRecord(t, store, NewKey(2)) || !memoizeRecord(t, store, NewKey(1)) {
		t.Error("entry 1 was not the only one evicted")
	}
}

func TestFileKeyFollowsTheContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	getDigest := func(path string) string {
		key := NewKey()
		key.AddFile(nil, path)
		return key.GetDigest()
	}
	var digests []string
	for _, letter := range "aba" {
		writeFile(t, path, bytes.Repeat([]byte{byte(letter)}, 100))
		digests = append(digests, getDigest(path))
	}
	if digests[0] == digests[1] || digests[0] != digests[2] || getDigest(filepath.Dir(path)) != "" {
		t.Errorf("digests %q, and %q for a directory", digests, getDigest(filepath.Dir(path)))
	}
}
