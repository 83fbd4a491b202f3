package cli_test

import (
	"crypto/sha256"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// sealedMachine adds the key that a sample is sealed to, so that none stands in the repository.
func sealedMachine(t *testing.T, sample string, newer bool) host.Machine {
	m := storedMachine(t, sample, newer)
	hosttest.Write(t, m, "~/.local/state/mcpvet/secrets.key", ageKeyOf("the sample of mcpvet's sealed files"))
	return m
}

// ageKeyOf spells the hash of a phrase in Bech32, as age does a key. The library keeps its encoder to itself.
func ageKeyOf(phrase string) string {
	const prefix, alphabet, keyDigits, checkDigits = "age-secret-key-", "qpzry9x8gf2tvdw0s3jn54khce6mua7l", 52, 6
	hash := sha256.Sum256([]byte(phrase))
	bits := new(big.Int).Lsh(new(big.Int).SetBytes(hash[:]), 5*(keyDigits+checkDigits)-256)
	digitsOf := func(n *big.Int) []byte {
		digits := make([]byte, keyDigits+checkDigits)
		for i := range digits {
			digits[i] = byte(new(big.Int).Rsh(n, uint(5*(len(digits)-1-i))).Uint64() & 31)
		}
		return digits
	}
	var high, low []byte
	for _, c := range []byte(prefix) {
		high, low = append(high, c>>5), append(low, c&31)
	}
	check := int64(1)
	for _, digit := range slices.Concat(high, []byte{0}, low, digitsOf(bits)) {
		top := check >> 25
		check = check&0x1ffffff<<5 ^ int64(digit)
		for i, generator := range []int64{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			check ^= top >> i & 1 * generator
		}
	}
	key := []byte(prefix + "1")
	for _, digit := range digitsOf(bits.Or(bits, big.NewInt(check^1))) {
		key = append(key, alphabet[digit])
	}
	return strings.ToUpper(string(key))
}
