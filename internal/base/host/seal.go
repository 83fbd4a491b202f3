package host

import "errors"

// Sealer encrypts the copies that mcpvet keeps of the user's entries. Only Unseal needs the secret store.
type Sealer interface {
	// IsOn reports whether a secret has been moved, so that no copy may lie in the clear.
	IsOn() bool
	// TurnOn seals from here on, with a key in that store.
	TurnOn(store string) error
	Seal(plain []byte) ([]byte, error)
	Unseal(sealed []byte) ([]byte, error)
}

// ErrSealBroken says that trying again will not open a copy, as it would once a keychain is unlocked.
var ErrSealBroken = errors.New("it is sealed, and it is damaged or its key is gone")

// Seals reports whether new copies must be sealed.
func (m Machine) Seals() bool { return m.Sealer != nil && m.Sealer.IsOn() }

// Unseal opens a sealed copy.
func (m Machine) Unseal(sealed []byte) ([]byte, error) {
	if m.Sealer == nil {
		return nil, errors.New("it is sealed, and no secret store is at hand")
	}
	return m.Sealer.Unseal(sealed)
}
