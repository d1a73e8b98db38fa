// Mysort is the whole onesort command, with two more engines.
package main

import (
	"github.com/onesort/onesort/cli"
	"github.com/onesort/onesort/examples/fast"
	"github.com/onesort/onesort/examples/stable"
)

func main() { cli.Main(stable.Engine{}, fast.Engine{}) }
