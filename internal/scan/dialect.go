package scan

// Separators with a meaning of their own.
const (
	Tab    = "\t"
	Spaces = " " // stands for any run of spaces
)

// Quoting says how a field can hold a separator or a line end.
type Quoting uint8

const (
	NoQuotes  Quoting = iota // it cannot: quotes and backslashes are ordinary bytes
	CSV                      // RFC 4180: within quotes, where "" is one quote
	Backslash                // after a backslash, within quotes (Spark) or not (MySQL)
)

// A Dialect says how text is cut into rows and fields.
type Dialect struct {
	Separator string
	Quoting   Quoting
}
