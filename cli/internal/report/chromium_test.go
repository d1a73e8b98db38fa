package report

import (
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPageInChromium(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil || testing.Short() {
		t.Skip("needs chromium, and a run without -short")
	}
	dir := t.TempDir()
	if err := madeUpReport().WriteDir(dir); err != nil {
		t.Fatal(err)
	}
	for scheme, setting := range map[string]string{"dark": "0", "light": "1"} {
		t.Run(scheme, func(t *testing.T) {
			shot := filepath.Join(dir, scheme+".png")
			dom, err := exec.CommandContext(t.Context(), "chromium",
				"--headless", "--no-sandbox", "--user-data-dir="+t.TempDir(),
				"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
				"--blink-settings=preferredColorScheme="+setting, "--window-size=1000,800",
				"--dump-dom", "--screenshot="+shot, "file://"+filepath.Join(dir, "index.html"),
			).Output()
			if err != nil {
				t.Fatal(err)
			}
			if page := string(dom); strings.Contains(page, "<u>") || !strings.Contains(page, "&lt;u&gt;a|b&lt;/u&gt;") {
				t.Errorf("a name did not stay text:\n%s", page)
			}
			dark, bars := survey(t, shot)
			if (dark > 0.5) != (scheme == "dark") || bars < 0.002 {
				t.Errorf("%.0f%% of the page is dark, and %.2f%% in the colour of onesort's bars", 100*dark, 100*bars)
			}
		})
	}
}

// survey returns the shares of a screenshot that are dark, and bright blue.
func survey(t *testing.T, path string) (dark, blue float64) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	share := 1 / float64(size.X*size.Y)
	for i := range size.X * size.Y {
		switch c := color.RGBAModel.Convert(picture.At(i%size.X, i/size.X)).(color.RGBA); {
		case c.B < 64:
			dark += share
		case c.B > 200 && c.R < 100:
			blue += share
		}
	}
	return dark, blue
}
