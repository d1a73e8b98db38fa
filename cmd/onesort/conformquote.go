package main

import "strings"

func conformQuote(w string) string { return "'" + strings.ReplaceAll(w, "'", `'\''`) + "'" }
