package upstream

import (
	"context"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"slices"
	"sync"
	"time"
)

// Signature is the registry's signature over a release's name, version and hash.
type Signature struct {
	KeyID string `json:"keyid"`
	Sig   string `json:"sig"`
}

// Key is one of a registry's public keys.
type Key struct {
	// ID is opaque: it is not the hash of Key.
	ID      string    `json:"keyid"`
	Key     string    `json:"key"`
	Expires time.Time `json:"expires,omitzero"`
}

// Keys gives the signing keys of a package's registry, asking once. Most mirrors have none, which is no error.
func (n *NPM) Keys(ctx context.Context, name string) ([]Key, error) {
	registry, err := n.Registry(name)
	if err != nil {
		return nil, err
	}
	once, _ := n.keys.LoadOrStore(registry.base, sync.OnceValues(func() ([]Key, error) { return n.fetchKeys(ctx, registry) }))
	return once.(func() ([]Key, error))()
}

func (n *NPM) fetchKeys(ctx context.Context, registry NPMRegistry) ([]Key, error) {
	type ring struct{ Keys []Key }
	found, err := fetchJSON(ctx, n.service, n.request(registry, "/-/npm/v1/keys"), func(r ring) bool { return r.Keys != nil })
	if noSuchRoute(err) {
		return nil, nil
	}
	return found.Keys, err
}

// CheckSignatures demands, as npm does of a registry that has keys, at least one signature and that every one is good.
func (r NPMRelease) CheckSignatures(keys []Key) error {
	if len(r.Signatures) == 0 {
		return errors.New("the registry signs its packages, but not this one")
	}
	digest := sha256.Sum256([]byte(r.Name + "@" + r.Version + ":" + r.Integrity))
	for _, signature := range r.Signatures {
		at := slices.IndexFunc(keys, func(k Key) bool { return k.ID == signature.KeyID })
		switch {
		case at < 0:
			return errors.New("signed with a key that the registry does not publish")
		case !keys[at].Expires.IsZero() && r.Published.After(keys[at].Expires):
			return errors.New("signed with a key that had expired before this release")
		case !keys[at].signed(digest[:], signature.Sig):
			return errors.New("the registry's signature does not fit this name, version and hash")
		}
	}
	return nil
}

func (k Key) signed(digest []byte, signature string) bool {
	der, errKey := base64.StdEncoding.DecodeString(k.Key)
	asn1, errSignature := base64.StdEncoding.DecodeString(signature)
	parsed, errParse := x509.ParsePKIXPublicKey(der)
	public, isECDSA := parsed.(*ecdsa.PublicKey)
	return errors.Join(errKey, errSignature, errParse) == nil && isECDSA && ecdsa.VerifyASN1(public, digest, asn1)
}
