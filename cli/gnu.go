package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/onesort/onesort/job"
)

// gnuHints say what to use in place of GNU sort's flags, by their short and long names.
var gnuHints = [][2]string{
	{"n numeric-sort g general-numeric-sort", "a key is compared as an integer already; for decimals, write -k COL:number"},
	{"u unique", "use --reduce unique"},
	{"s stable", "rows with equal keys always keep input order"},
	{"c C check", "use onesort check INPUT OUTPUT"},
	{"M month-sort", "for dates, write -k COL:time"},
	{"b ignore-leading-blanks", "spaces around a number or a time are ignored already"},
	{"f ignore-case d dictionary-order V version-sort h human-numeric-sort", "onesort has no such order: text is compared byte by byte"},
	{"field-separator", "use --separator"},
	{"buffer-size", "use --memory"},
	{"temporary-directory", "use --temp-dir"},
	{"parallel", "use --workers"},
	{"compress-program", "use --compress-spills"},
}

func hintAtGNUFlag(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		for _, hint := range gnuHints {
			if slices.Contains(strings.Fields(hint[0]), unknown.GetSpecifiedName()) {
				return fmt.Errorf("%w; that is a flag of GNU sort: %s", err, hint[1])
			}
		}
	}
	return err
}

// hintAtGNUKey explains a failure that a key such as 2,2n has caused. It waits
// for the failure, because a header may really have such a name.
func hintAtGNUKey(j job.Job, err error) error {
	for _, key := range j.KeyList() {
		if err != nil && strings.Contains(err.Error(), key) && regexp.MustCompile(`^\d+([.,]\d|[bfghnrMV]+(,|$))`).MatchString(key) {
			return fmt.Errorf("%w; -k %s is how GNU sort writes a key: write COL[:TYPE][:desc], such as -k 2:number:desc", err, key)
		}
	}
	return err
}
