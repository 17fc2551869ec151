package sidecar

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"psaa/goengine"
)

func TestCacheEvictsTheLeastRecentlyUsed(t *testing.T) {
	c, built := must(newCache[string, string](2)), ""
	for _, key := range []string{"a", "b", "a", "c", "a", "b"} {
		must(c.getOrBuild(t.Context(), key, func() (string, error) {
			built += key
			return key, nil
		}))
	}
	if built != "abcb" {
		t.Errorf("built %s", built)
	}
}

func TestCacheSharesABuildAndRetriesAfterAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, buildResults, builds := must(newCache[string, int](1)), make(chan error), 0
		get := func(ctx context.Context) <-chan error {
			defer synctest.Wait()
			return goengine.Go(func() error {
				_, err := c.getOrBuild(ctx, "key", func() (int, error) {
					builds++
					return 1, <-buildResults
				})
				return err
			})
		}
		canceledCtx, cancel := context.WithCancel(t.Context())
		first, second, third, fourth := get(t.Context()), get(t.Context()), get(t.Context()), get(canceledCtx)
		cancel()
		if err := <-fourth; !errors.Is(err, context.Canceled) {
			t.Errorf("the canceled caller returned %v", err)
		}
		buildResults <- context.Canceled
		buildResults <- nil
		if a, b := <-first, errors.Join(<-second, <-third); a == nil || b != nil || builds != 2 {
			t.Errorf("errors %v and %v after %d builds", a, b, builds)
		}
	})
}
