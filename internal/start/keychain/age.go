package keychain

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"filippo.io/age"
)

// Keys are X25519, which every release of the age program reads, so that a file can be opened without mcpvet.
func newKey() (*age.X25519Identity, error) {
	return age.GenerateX25519Identity() //nolint:staticcheck // only age 1.3 and later read its hybrid keys
}

func parseRecipient(text string) (*age.X25519Recipient, error) {
	return age.ParseX25519Recipient(text) //nolint:staticcheck // as in newKey
}

// parseKey drops age's own error, which may quote the key.
func parseKey(text string) (*age.X25519Identity, error) {
	key, err := age.ParseX25519Identity(strings.TrimSpace(text))
	if err != nil {
		return nil, errors.New("its key is damaged")
	}
	return key, nil
}

func encrypt(to *age.X25519Recipient, plain []byte) ([]byte, error) {
	var sealed bytes.Buffer
	writer, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(plain)
	err = errors.Join(err, writer.Close())
	return sealed.Bytes(), err
}

// decrypt drops age's own error, which may quote the file.
func decrypt(key *age.X25519Identity, sealed []byte) ([]byte, error) {
	var plain []byte
	reader, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err == nil {
		plain, err = io.ReadAll(reader)
	}
	if err != nil {
		return nil, errors.New("it is damaged, or was sealed with another key")
	}
	return plain, nil
}
