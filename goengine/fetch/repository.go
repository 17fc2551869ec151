package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"psaa/goengine/affy/lookup"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/internal/fileio"
)

// tarball is a package in a repository.
type tarball struct {
	name, version string
	remoteFile
}

func newTarball(directoryURL, name, version, md5 string) tarball {
	return tarball{name, version, remoteFile{url: directoryURL + name + "_" + version + ".tar.gz", md5: md5, maxSize: fileio.MaxContentSize}}
}

// repository is a server of annotation packages.
type repository interface {
	fmt.Stringer
	// findTarball returns the package that name matches, or errNotFound.
	findTarball(ctx context.Context, name string) (tarball, error)
	// isPinned reports whether the user chose a release.
	isPinned() bool
}

type bioconductor struct {
	client           *client
	baseURL, release string
	index            map[string]tarball // by lookup.GetKey; nil until it is needed
}

func (b *bioconductor) getRelease() string { return cmp.Or(b.release, DefaultBioconductorRelease) }
func (b *bioconductor) String() string     { return "Bioconductor " + b.getRelease() }
func (b *bioconductor) isPinned() bool     { return b.release != "" }

func (b *bioconductor) findTarball(ctx context.Context, name string) (tarball, error) {
	if b.index == nil {
		if err := b.readIndex(ctx); err != nil {
			return tarball{}, err
		}
	}
	if found, exists := b.index[lookup.GetKey(name)]; exists {
		return found, nil
	}
	return tarball{}, errNotFound
}

var packageVersionPattern = regexp.MustCompile(`^\d[\d.-]{0,30}$`)

func (b *bioconductor) readIndex(ctx context.Context) error {
	directoryURL := b.baseURL + "/packages/" + b.getRelease() + "/data/annotation/src/contrib/"
	text, err := b.client.getText(ctx, directoryURL+"PACKAGES")
	if err != nil && !errors.Is(err, errNotFound) {
		return err
	}
	index := map[string]tarball{}
	for record := range rpackage.ParseRecords(text) {
		if name, version := record["Package"], record["Version"]; rpackage.IsValidName(name) && packageVersionPattern.MatchString(version) {
			index[lookup.GetKey(name)] = newTarball(directoryURL, name, version, record["MD5sum"])
		}
	}
	if len(index) == 0 {
		return fmt.Errorf("the server has no package index for %s; check the options bioconductor_url and bioconductor_release", b)
	}
	b.index = index
	return nil
}

// brainArray has no index and no checksums, so only a download shows whether a package exists.
type brainArray struct{ baseURL, version string }

func (b *brainArray) getVersion() string { return cmp.Or(b.version, DefaultBrainArrayVersion) }
func (b *brainArray) String() string     { return "BrainArray " + b.getVersion() }
func (b *brainArray) isPinned() bool     { return b.version != "" }

func (b *brainArray) findTarball(_ context.Context, name string) (tarball, error) {
	if !rpackage.IsValidName(name) {
		return tarball{}, errNotFound
	}
	return newTarball(fmt.Sprintf("%s/%s/%s.download/", b.baseURL, b.getVersion(), lookup.GetNames(name).BrainArraySource), name, b.getVersion(), ""), nil
}
