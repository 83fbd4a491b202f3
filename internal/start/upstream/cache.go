package upstream

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	cacheFormat = 1
	// cacheLife is the age at which a file is deleted.
	cacheLife = 14 * 24 * time.Hour
)

// cache keeps replies on disk, one file each: a line of JSON, then the body. It holds no URL and no credential.
// It only saves time, so every failure to read or write it counts as a miss.
type cache struct {
	dir    string
	now    func() time.Time
	pruned sync.Once
}

type cacheHeader struct {
	Version  int    `json:"version"`
	ETag     string `json:"etag"`
	Checksum uint32 `json:"checksum"`
}

type cached struct {
	body []byte
	etag string
	age  time.Duration
}

func (c cached) younger(maxAge time.Duration) bool {
	return c.body != nil && c.age >= 0 && c.age < maxAge
}

// path depends on the headers too, so that what one token may see is not served to another.
func (c *cache) path(r request) string {
	key := sha256.Sum256(fmt.Appendln(nil, cacheFormat, r.url, r.header, r.revision))
	return filepath.Join(c.dir, hex.EncodeToString(key[:16]))
}

func (c *cache) load(r request) cached {
	path := c.path(r)
	info, errInfo := os.Stat(path)
	data, errData := os.ReadFile(path)
	line, body, _ := bytes.Cut(data, []byte("\n"))
	var header cacheHeader
	if errors.Join(errInfo, errData, json.Unmarshal(line, &header)) != nil || header.Checksum != crc32.ChecksumIEEE(body) {
		return cached{}
	}
	return cached{body: body, etag: header.ETag, age: c.now().Sub(info.ModTime())}
}

func (c *cache) save(r request, etag string, body []byte) {
	c.pruned.Do(c.prune)
	line, err := json.Marshal(cacheHeader{cacheFormat, etag, crc32.ChecksumIEEE(body)})
	if err == nil {
		err = store.MakeFolders(c.dir, 0o700)
	}
	if err != nil {
		return
	}
	file, err := os.CreateTemp(c.dir, "new-")
	if err != nil {
		return
	}
	store.HandOver(file.Name())
	_, errLine := file.Write(append(line, '\n'))
	_, errBody := file.Write(body)
	err = errors.Join(errLine, errBody, file.Close(), os.Chtimes(file.Name(), c.now(), c.now()))
	if err == nil {
		err = store.Rename(file.Name(), c.path(r))
	}
	if err != nil {
		os.Remove(file.Name())
	}
}

func (c *cache) prune() {
	files, _ := os.ReadDir(c.dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && c.now().Sub(info.ModTime()) > cacheLife {
			os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}
