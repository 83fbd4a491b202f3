package advisory_test

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

func TestIsPrerelease(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"npm", "1.2.0-beta.1"}: true, {"npm", "1.2.0+build-1"}: false, {"npm", "1.2.0"}: false,
		{"pypi", "1.2rc1"}: true, {"pypi", "1.2.dev3"}: true, {"pypi", "1!2.0a1"}: true, {"pypi", "1.2.post1"}: false,
		{"oci", "v1.2.0-rc1-alpine"}: true, {"oci", "1.2.0-alpine"}: false, {"oci", "latest"}: false,
	} {
		if advisory.IsPrerelease(c[0], c[1]) != want {
			t.Errorf("%s: want %v", c, want)
		}
	}
}

func TestSeriesOfTags(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"1.2.0-alpine", "2.0.1-alpine"}: true, {"1.2.0-rc1-alpine", "1.2.0-alpine"}: true, {"1.2.0-rc1", "1.2.0"}: true,
		{"1.2.0", "1.3.0-alpine"}: false, {"1.2.0", "v1.3.0"}: false, {"1.2.0", "1.3"}: false, {"1.2.0", "2026.1.1"}: false,
	} {
		if (advisory.Series("oci", c[0]) == advisory.Series("oci", c[1])) != want {
			t.Errorf("%s: want %v", c, want)
		}
	}
	if got := advisory.Like("oci", "1.3.0", "v1.2.0-alpine"); got != "v1.3.0-alpine" {
		t.Errorf("got %s", got)
	}
}

func TestIsMajorStep(t *testing.T) {
	for c, want := range map[[2]string]bool{{"0.9.0", "1.0.0"}: true, {"v9.1.0", "v10.0.0"}: true, {"0.0.41", "0.0.86"}: false, {"2025.3.28", "2026.8.31"}: false} {
		if advisory.IsMajorStep(c[0], c[1]) != want {
			t.Errorf("%s: want %v", c, want)
		}
	}
}
