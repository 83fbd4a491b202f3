package upstreamtest

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// NPM is a fake npm registry.
type NPM struct {
	*Fake
	packages map[string]*npmPackage
	tarballs [][]byte
	signer   *ecdsa.PrivateKey
	keys     []upstream.Key
}

type npmPackage struct {
	Name     string            `json:"name"`
	Tags     object            `json:"dist-tags,omitempty"`
	Versions map[string]object `json:"versions,omitempty"`
	Time     object            `json:"time"`
}

// Package is one version to publish on npm.
type Package struct {
	Name, Version string
	// Manifest holds further members of package.json, such as repository, scripts, license or deprecated.
	Manifest map[string]any
	// Files are further files of the tarball. A package.json here replaces the one that the registry shows.
	Files map[string]string
	// Dist replaces members of dist, such as integrity or signatures.
	Dist map[string]any
	// Published is by default long ago.
	Published time.Time
}

var longAgo = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

func newNPM(t testing.TB) *NPM {
	n := &NPM{Fake: NewFake(t), packages: map[string]*npmPackage{}}
	n.handle("GET /{name}", func(w http.ResponseWriter, r *http.Request) {
		if p := n.packages[r.PathValue("name")]; p != nil {
			reply(w, http.StatusOK, p)
		} else {
			reply(w, http.StatusNotFound, object{"error": "Not found"})
		}
	})
	n.handle("GET /-/tarball/{index}/package.tgz", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(n.tarballs[number(r.PathValue("index"))])
	})
	n.handle("GET /-/npm/v1/keys", func(w http.ResponseWriter, r *http.Request) {
		if n.keys == nil {
			http.NotFound(w, r)
			return
		}
		reply(w, http.StatusOK, object{"keys": n.keys})
	})
	n.handle("GET /-/v1/search", n.search)
	return n
}

func (n *NPM) search(w http.ResponseWriter, r *http.Request) {
	objects := []object{}
	for _, name := range slices.Sorted(maps.Keys(n.packages)) {
		version, _ := n.packages[name].Tags["latest"].(string)
		latest := n.packages[name].Versions[version]
		description, _ := latest["description"].(string)
		repository, _ := latest["repository"].(string)
		unmatched := func(word string) bool { return !containsFold(name+" "+description, word) }
		if latest != nil && !slices.ContainsFunc(strings.Fields(r.FormValue("text")), unmatched) {
			objects = append(objects, object{"package": object{
				"name": name, "version": version, "description": description,
				"date": n.packages[name].Time[version], "links": object{"repository": repository},
			}})
		}
	}
	reply(w, http.StatusOK, object{"objects": objects, "total": len(objects)})
}

// Sign makes the registry publish a key, and sign what is published from now on.
func (n *NPM) Sign() {
	defer n.lock()()
	signer, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	hosttest.Must(n.t, err)
	public, err := x509.MarshalPKIXPublicKey(&signer.PublicKey)
	hosttest.Must(n.t, err)
	n.signer, n.keys = signer, []upstream.Key{{ID: "SHA256:test", Key: base64.StdEncoding.EncodeToString(public)}}
}

// Publish adds a version, or replaces it, makes it the latest and returns its integrity.
func (n *NPM) Publish(p Package) string {
	defer n.lock()()
	document := object{"name": p.Name, "version": p.Version}
	maps.Copy(document, p.Manifest)
	manifest, err := json.Marshal(document)
	hosttest.Must(n.t, err)
	files := map[string]string{"package.json": string(manifest)}
	maps.Copy(files, p.Files)
	tarball := Tarball(n.t, files)

	dist := object{"tarball": n.URL + "/-/tarball/" + strconv.Itoa(len(n.tarballs)) + "/package.tgz", "integrity": Integrity(tarball)}
	n.tarballs = append(n.tarballs, tarball)
	if n.signer != nil {
		digest := sha256.Sum256([]byte(p.Name + "@" + p.Version + ":" + Integrity(tarball)))
		signature, err := ecdsa.SignASN1(rand.Reader, n.signer, digest[:])
		hosttest.Must(n.t, err)
		dist["signatures"] = []upstream.Signature{{KeyID: n.keys[0].ID, Sig: base64.StdEncoding.EncodeToString(signature)}}
	}
	maps.Copy(dist, p.Dist)
	document["dist"] = dist

	if n.packages[p.Name] == nil {
		n.packages[p.Name] = &npmPackage{p.Name, object{}, map[string]object{}, object{}}
	}
	stored := n.packages[p.Name]
	stored.Tags["latest"], stored.Versions[p.Version], stored.Time[p.Version] = p.Version, document, cmp.Or(p.Published, longAgo)
	return Integrity(tarball)
}

// Unpublish withdraws one version, or with "" the whole package.
func (n *NPM) Unpublish(name, version string) {
	defer n.lock()()
	if version != "" {
		delete(n.packages[name].Versions, version)
		return
	}
	n.packages[name] = &npmPackage{Name: name, Time: object{"unpublished": object{"time": longAgo}}}
}

// Tarball packs files as npm does, in a folder named package.
func Tarball(t testing.TB, files map[string]string) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		hosttest.Must(t, archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		hosttest.Must(t, err)
	}
	hosttest.Must(t, errors.Join(archive.Close(), compressed.Close()))
	return packed.Bytes()
}

// Integrity is npm's hash of a tarball.
func Integrity(tarball []byte) string {
	sum := sha512.Sum512(tarball)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}
