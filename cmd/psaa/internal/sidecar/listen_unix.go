//go:build unix

package sidecar

import (
	"net"
	"syscall"
)

// PrivateNetwork is the default network of ListenPrivate.
const PrivateNetwork = "unix"

func listenOwnerOnly(path string) (net.Listener, error) {
	defer syscall.Umask(syscall.Umask(0o177))
	return net.Listen("unix", path)
}
