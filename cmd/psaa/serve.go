package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"psaa/cmd/psaa/internal/sidecar"
	"psaa/goengine"
	"psaa/goengine/atomicfile"
)

type serveCommand struct {
	Listen   string        `default:"127.0.0.1:50051" placeholder:"ADDRESS" help:"HOST:PORT or unix:PATH; ${default} by default. Port 0 selects a free port. The address is printed once it is open."`
	Private  bool          `help:"Listen on an address that only this user can use, let clients open this user's files, and stop when standard input closes. On Windows a token is printed on a second line."`
	Grace    time.Duration `default:"30s" help:"How long shutdown waits for running calls."`
	LogLevel slog.Level    `default:"info" help:"The minimum level of the JSON logs on standard error: info, warn or error."`

	TLSCert   string `group:"Security" name:"tls-cert" and:"tls" placeholder:"FILE" help:"The certificate chain, in PEM. Any address but loopback requires TLS and a token."`
	TLSKey    string `group:"Security" name:"tls-key" and:"tls" placeholder:"FILE" help:"Its private key, in PEM."`
	TokenFile string `group:"Security" placeholder:"FILE" help:"Contains the bearer token that calls must send. Overrides PSAA_TOKEN."`

	sidecar.Limits `group:"Limits"`

	PrivateNetwork string `hidden:"" enum:",unix,tcp" default:"" help:"The network of --private, in place of the platform's."`
	// The Python client runs this in its own process tree, so that paths such as /dev/stdout are the client's.
	WriteFile string `hidden:"" help:"Only write a file to this path, from standard input."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	if c.WriteFile != "" {
		return writeFileFromStdin(c.WriteFile)
	}
	if err := c.CheckRanges(); err != nil {
		return err
	}
	config := sidecar.Config{
		Limits: c.Limits, IsPrivate: c.Private,
		Log: slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel})),
	}
	listen := c.listenShared
	if c.Private {
		ctx, listen = cancelOnStdinEOF(ctx), c.listenPrivate
	}
	listener, err := listen(&config)
	if err != nil {
		return err
	}
	return sidecar.Serve(ctx, listener, config)
}

// listenPrivate prints the address and, if there is one, the token. Only the parent process can read them.
func (c *serveCommand) listenPrivate(config *sidecar.Config) (listener net.Listener, err error) {
	if listener, config.Token, err = sidecar.ListenPrivate(cmp.Or(c.PrivateNetwork, sidecar.PrivateNetwork)); err != nil {
		return nil, err
	}
	fmt.Println(strings.TrimSpace(sidecar.FormatAddress(listener) + "\n" + config.Token))
	return listener, nil
}

// listenShared completes config from the flags and prints the address.
func (c *serveCommand) listenShared(config *sidecar.Config) (listener net.Listener, err error) {
	config.Grace = c.Grace
	if c.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("cannot use %s and %s for TLS: %w", c.TLSCert, c.TLSKey, err)
		}
		config.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	if config.Token, err = c.readToken(); err != nil {
		return nil, err
	}
	if listener, err = sidecar.Listen(c.Listen, config.TLS != nil && config.Token != ""); err != nil {
		return nil, err
	}
	fmt.Println(sidecar.FormatAddress(listener))
	return listener, nil
}

// readToken returns "" if no token is set. The token has no flag, since all users can read a command line.
func (c *serveCommand) readToken() (string, error) {
	const minTokenLength = 16
	token := os.Getenv("PSAA_TOKEN")
	if c.TokenFile != "" {
		content, err := os.ReadFile(c.TokenFile)
		if err != nil {
			return "", err
		}
		token = string(content)
	} else if token == "" {
		return "", nil
	}
	token = strings.TrimSpace(token)
	if len(token) < minTokenLength || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%w: the token must be at least %d printable ASCII characters, without spaces; generate one with `openssl rand -hex 32`",
			goengine.ErrOption, minTokenLength)
	}
	return token, nil
}

// cancelOnStdinEOF binds the server's lifetime to its parent's: the pipe closes however the parent exits.
func cancelOnStdinEOF(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	goengine.Go(func() error {
		defer cancel()
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	})
	return ctx
}

// writeFileFromStdin reads the paths that must not be replaced and an empty path, each
// terminated by a zero byte, then a line with the length of the content, and then the content.
func writeFileFromStdin(path string) error {
	stdin := bufio.NewReader(os.Stdin)
	var inputs []string
	for {
		input, err := stdin.ReadString(0)
		if err != nil {
			return err
		}
		if input == "\x00" {
			break
		}
		inputs = append(inputs, strings.TrimSuffix(input, "\x00"))
	}
	if err := goengine.CheckOutput(path, inputs...); err != nil {
		return err
	}
	// The length distinguishes the end of the content from the death of the client.
	var byteCount int64
	if _, err := fmt.Fscanln(stdin, &byteCount); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.CopyN(w, stdin, byteCount)
		return err
	})
}
