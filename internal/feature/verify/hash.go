package verify

import (
	"bytes"
	"crypto"
	_ "crypto/sha1"   // for old npm releases
	_ "crypto/sha256" // for PyPI
	_ "crypto/sha512" // for npm
	"encoding/base64"
	"encoding/hex"
	"hash"
	"slices"
	"strings"
)

// algorithms are those we can compute. The greater is the stronger.
var algorithms = map[string]crypto.Hash{
	"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
}

// digest is one hash of one file. Its sum is empty if its text was garbled, and then it matches nothing.
type digest struct {
	algorithm string
	sum       []byte
}

// parseDigests reads hashes like sha512-BASE64, sha256-HEX or sha256:HEX, with spaces between.
func parseDigests(text string) []digest {
	var digests []digest
	for word := range strings.FieldsSeq(text) {
		word, _, _ = strings.Cut(word, "?")
		algorithm, encoded, _ := strings.Cut(strings.Replace(word, ":", "-", 1), "-")
		sum, err := hex.DecodeString(encoded)
		if err != nil {
			sum, err = base64.StdEncoding.DecodeString(encoded)
		}
		if err != nil {
			sum = nil
		}
		digests = append(digests, digest{algorithm, sum})
	}
	return digests
}

func (d digest) equal(other digest) bool {
	return d.algorithm == other.algorithm && len(d.sum) > 0 && bytes.Equal(d.sum, other.sum)
}

// strongest keeps the digests of the best algorithm among them, so that a weak one cannot vouch for a file.
func strongest(digests []digest) []digest {
	var best crypto.Hash
	for _, d := range digests {
		best = max(best, algorithms[d.algorithm])
	}
	return slices.DeleteFunc(slices.Clone(digests), func(d digest) bool { return algorithms[d.algorithm] != best })
}

// agree reports whether two lists of hashes of one file share one.
func agree(a, b []digest) bool {
	return slices.ContainsFunc(a, func(d digest) bool { return slices.ContainsFunc(b, d.equal) })
}

// hasher computes several hashes of one stream.
type hasher map[string]hash.Hash

// newHasher computes the algorithms that the digests use.
func newHasher(wanted []digest) hasher {
	h := hasher{}
	for _, d := range wanted {
		if algorithm, known := algorithms[d.algorithm]; known {
			h[d.algorithm] = algorithm.New()
		}
	}
	return h
}

func (h hasher) Write(data []byte) (int, error) {
	for _, running := range h {
		running.Write(data)
	}
	return len(data), nil
}

func (h hasher) digests() []digest {
	var digests []digest
	for algorithm, running := range h {
		digests = append(digests, digest{algorithm, running.Sum(nil)})
	}
	return digests
}

func (j *job) missStored() {
	j.add("stored", Miss, "no stored hash to compare; --update stores this one")
}

func (j *job) failStored(version string) {
	j.add("stored", Fail, "%s is not what it was when its hash was stored; do not run it", version)
}
