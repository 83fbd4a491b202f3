package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// keysOf gives keys as openssl, Python's secrets and AWS make them. rapid favours plain values, which keys are not.
func keysOf(encoding *base64.Encoding, size, n int) (keys []string) {
	source := rand.NewChaCha8([32]byte{byte(size)})
	for range n {
		raw := make([]byte, size)
		_, _ = source.Read(raw)
		keys = append(keys, encoding.EncodeToString(raw))
	}
	return keys
}

func TestKeysByPositionAreMasked(t *testing.T) {
	encodings := map[string]*base64.Encoding{
		"base64": base64.StdEncoding, "base64url": base64.URLEncoding, "bare base64": base64.RawStdEncoding, "bare base64url": base64.RawURLEncoding,
	}
	// A short key can read as a name by chance. 30 bytes make an AWS secret key.
	for size, mostShown := range map[int]int{16: 10, 18: 5, 24: 2, 30: 0, 32: 0, 64: 0} {
		for name, encoding := range encodings {
			shown := 0
			for i, key := range keysOf(encoding, size, 500) {
				line := [][]string{{"s.js", key}, {"-k", key, "-v"}, {"--with=" + key}, {"-c", "cd x && serve '" + key + "' -v"}}[i%4]
				if masked := strings.Join(MaskArgs(line), " "); strings.Contains(masked, key[2:10]) || strings.Contains(masked, key[len(key)-10:]) {
					shown++
				}
			}
			if shown > mostShown {
				t.Errorf("%s of %d bytes: %d of 500 are shown", name, size, shown)
			}
		}
	}
}

func TestNamedKeysAreFoundWholeWhateverTheyStartWith(t *testing.T) {
	for i, key := range keysOf(base64.RawStdEncoding, 30, 300) {
		key = []string{"/", "/ab/", "+", "//"}[i%4] + key
		for _, form := range []string{"--token|%s", "--api-key=%s", "/token:%s", "-e|API_KEY=%s", `{"secret":"%s"}`, "X-Api-Key:%s"} {
			args := strings.Split(fmt.Sprintf(form, key), "|")
			word := args[len(args)-1]
			if found := Literals(args, len(args)-1); len(found) != 1 || word[found[0].Start:found[0].End] != key {
				t.Fatalf("%q: got %v", args, found)
			}
		}
	}
}

func TestNamesAndPathsAreNoKeys(t *testing.T) {
	words := strings.Fields(`/Users/JaneDoe/Projects/MyApp2 src/QuillServer/bin/Debug/net8 Fictco/Heron-3-8B-Instruct Fictco/QuillMCPServerV2
		/var/folders/zz/zyxvpxvq6csfxvn/T/Qx9 /tmp/Xk29fjQ8zLmP02aB7cD1 Heron2_7B_Instruct_GPTQ_Int4 --mode=ReadOnlyWithAuditLog
		America/Argentina/ComodRivadavia libs/C++/QuillEngine/Src /p:Configuration=ReleaseX64 --enableHTTP2ForAllTools`)
	digest := keysOf(base64.StdEncoding, 32, 1)[0]
	for _, word := range append(words, "sha256-"+digest, "--integrity="+digest) {
		if got := MaskArgs([]string{"s.js", word}); got[1] != word {
			t.Errorf("%s became %s", word, got[1])
		}
	}
}

func TestPastedKeysAreMasked(t *testing.T) {
	keys := slices.Concat(keysOf(base64.StdEncoding, 32, 50), keysOf(base64.RawURLEncoding, 32, 50), []string{strings.Repeat("3f2a9c1e", 4), "wren_" + random, "4753793432d0c039fc75123164ef6612"})
	for _, form := range []string{"${%s}", "${env:%s}", "${input:%s}", "{env:%s}", "${{ secrets.%s }}", "${user_config.%s}", "$env:%s", "${env:%s:-x}"} {
		for _, key := range keys {
			text := fmt.Sprintf(form, key)
			if got := Mask(text); got != fmt.Sprintf(form, Hidden) || HasReference(text) || !Inline("API_KEY", text) {
				t.Fatalf("%s is masked as %s, or not reported", text, got)
			}
		}
		for _, name := range []string{"K8S2_API_KEY_2024", "context7ApiKeyForProject", "azure-devops-pat-2024", "github.personalAccessToken", "token_3f2a9c1e", "AzureDevOpsOrgName2"} {
			if text := fmt.Sprintf(form, name); Mask(text) != text || !HasReference(text) {
				t.Errorf("%s is masked as %s, or no reference", text, Mask(text))
			}
		}
	}
	if text := "${input:3f2a9c1e-7b4e-4d21-9c0a-3f2a9c1e7b4e}"; Mask(text) != "${input:****}" || !HasReference(text) {
		t.Errorf("%s is masked as %s, or no reference", text, Mask(text))
	}
}
