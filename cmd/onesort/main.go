// Command onesort sorts goods-visit files, and proves and measures the engines
// that do it.
package main

import "github.com/onesort/onesort/cli"

func main() { cli.Main() }
