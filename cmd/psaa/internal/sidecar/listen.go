package sidecar

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"psaa/goengine"
)

// Listen opens "host:port" or "unix:path". It rejects a non-loopback address unless isSecured,
// which means that the server uses both TLS and a token.
func Listen(address string, isSecured bool) (net.Listener, error) {
	if path, isSocket := strings.CutPrefix(address, "unix:"); isSocket {
		return listenUnix(strings.TrimPrefix(path, "//"))
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: --listen must be HOST:PORT or unix:PATH: %w", goengine.ErrOption, err)
	}
	if !resolved.IP.IsLoopback() && !isSecured {
		return nil, fmt.Errorf("%w: other machines can reach %s, so it needs TLS (--tls-cert, --tls-key) and a token (--token-file or PSAA_TOKEN); or listen on 127.0.0.1",
			goengine.ErrOption, address)
	}
	return net.ListenTCP("tcp", resolved)
}

// listenUnix creates an owner-only socket. It replaces a stale socket of a killed server.
func listenUnix(path string) (net.Listener, error) {
	if path == "" || path[0] == '@' {
		return nil, fmt.Errorf("%w: unix: requires the path of a socket file", goengine.ErrOption)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if connection, err := net.Dial("unix", path); err == nil {
			_ = connection.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if this fails, Listen returns an error
		}
	}
	return listenOwnerOnly(path)
}

// ListenPrivate opens an address that other users cannot use. For the network "unix" it is a socket in a new
// owner-only directory, which Close removes. For "tcp" it is a loopback port, and the server must require the returned token.
func ListenPrivate(network string) (listener net.Listener, token string, err error) {
	if network == "tcp" {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
		return listener, rand.Text(), err
	}
	// A socket path is limited to about 100 bytes, and batch schedulers set a long TMPDIR.
	const maxParentLength = 70
	parent := os.TempDir()
	if len(parent) > maxParentLength || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	directory, err := os.MkdirTemp(parent, "psaa-")
	if err != nil {
		return nil, "", err
	}
	if listener, err = listenUnix(filepath.Join(directory, "socket")); err != nil {
		return nil, "", errors.Join(err, os.Remove(directory))
	}
	return privateListener{listener, directory}, "", nil
}

type privateListener struct {
	net.Listener
	directory string
}

func (l privateListener) Close() error {
	return errors.Join(l.Listener.Close(), os.RemoveAll(l.directory))
}

// FormatAddress returns the address that a client connects to.
func FormatAddress(listener net.Listener) string {
	address := listener.Addr()
	if address.Network() == "unix" {
		return "unix:" + address.String()
	}
	return address.String()
}
