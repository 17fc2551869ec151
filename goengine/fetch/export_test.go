package fetch

import (
	"testing"
	"time"
)

const MaxRetryCount = maxRetryCount

var CheckRedirect = checkRedirect

func init() { firstRetryDelay = time.Millisecond }

func SetIdleTimeout(t *testing.T, timeout time.Duration) {
	previous := idleTimeout
	idleTimeout = timeout
	t.Cleanup(func() { idleTimeout = previous })
}
