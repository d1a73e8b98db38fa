package units

import "testing"

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{"64M": "64M", "64MB": "64M", "64 mib": "64M", "1.5G": "1536M", "1000": "1000", "2048": "2K"} {
		if n, err := ParseSize(text); err != nil || FormatSize(n) != want {
			t.Errorf("ParseSize(%q) = %d, %v; want %s", text, n, err, want)
		}
	}
	for _, text := range []string{"", "0", "-1M", "lots", "64X", "9999999T"} {
		if n, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", text, n)
		}
	}
}

func TestFormatCount(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 1234: "1234", 300_000: "300k", 20e6: "20M"} {
		if got := FormatCount(n); got != want {
			t.Errorf("FormatCount(%d) = %s, want %s", n, got, want)
		}
	}
}
