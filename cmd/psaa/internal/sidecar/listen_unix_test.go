//go:build unix

package sidecar

import (
	"net"
	"os"
	"testing"
)

func TestUnixSocketIsOwnerOnlyAndReplacesOnlyAStaleSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	listener := must(Listen("unix:socket", false))
	if mode := must(os.Stat("socket")).Mode().Perm(); mode != 0o600 {
		t.Errorf("the socket's mode is %o", mode)
	}
	if _, err := Listen("unix:socket", false); err == nil {
		t.Error("a socket in use was replaced")
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	must(0, listener.Close())
	must(0, must(Listen("unix:socket", false)).Close())

	must(0, os.WriteFile("file", []byte("data"), 0o600))
	if _, err := Listen("unix:file", false); err == nil || string(must(os.ReadFile("file"))) != "data" {
		t.Errorf("a file was replaced: %v", err)
	}
}
