package sidecar

import (
	"fmt"
	"net"

	"psaa/goengine"
)

// PrivateNetwork is the default network of ListenPrivate. grpcio has no reliable Unix sockets on Windows.
const PrivateNetwork = "tcp"

// listenOwnerOnly returns an error: on Windows a socket file would inherit the access list of its directory.
func listenOwnerOnly(path string) (net.Listener, error) {
	return nil, fmt.Errorf("%w: unix:%s is unsupported on Windows; listen on 127.0.0.1 with --token-file", goengine.ErrOption, path)
}
