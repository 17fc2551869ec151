package sidecar

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// cache is an LRU cache in which concurrent misses of one key share a single build.
type cache[K comparable, V any] struct {
	entries *lru.Cache[K, V]
	builds  sync.Map // from K to a channel that is closed when the build in progress ends
}

func newCache[K comparable, V any](capacity int) (*cache[K, V], error) {
	entries, err := lru.New[K, V](capacity)
	return &cache[K, V]{entries: entries}, err
}

// getOrBuild returns the cached value for key, or builds it. Errors are not shared, unlike with singleflight:
// the builder may only have been canceled, so each waiting caller retries.
func (c *cache[K, V]) getOrBuild(ctx context.Context, key K, build func() (V, error)) (value V, err error) {
	done := make(chan struct{})
	for {
		if value, found := c.entries.Get(key); found {
			return value, nil
		}
		otherDone, isBuilding := c.builds.LoadOrStore(key, done)
		if !isBuilding {
			break
		}
		select {
		case <-otherDone.(chan struct{}):
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	defer close(done)
	defer c.builds.Delete(key)
	// Another build may have finished between the lookup and LoadOrStore.
	if value, found := c.entries.Get(key); found {
		return value, nil
	}
	if value, err = build(); err == nil {
		c.entries.Add(key, value)
	}
	return value, err
}
