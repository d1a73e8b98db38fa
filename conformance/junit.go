package conformance

import (
	"encoding/xml"
	"io"
)

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes JUnit XML with one test suite for each engine. A known
// failure counts as skipped, and a missing program as a failed test.
func (r *Report) WriteJUnit(w io.Writer) error {
	var root struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, result := range r.Results {
		suite := result.junit()
		suite.Properties = []junitProperty{{"suite", r.Suite}, {"version", result.Version}}
		root.Suites = append(root.Suites, suite)
	}
	text, err := xml.MarshalIndent(root, "", " ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}

func (r Result) junit() junitSuite {
	suite := junitSuite{Name: r.Engine}
	add := func(name string, failure, skipped *junitNote) {
		suite.Cases = append(suite.Cases, junitCase{r.Engine, name, failure, skipped})
		suite.Tests++
		if failure != nil {
			suite.Failures++
		}
		if skipped != nil {
			suite.Skipped++
		}
	}
	if r.Missing != "" {
		add("installed", &junitNote{Message: r.Missing}, nil)
	}
	for _, problem := range r.Problems {
		add("declarations", &junitNote{Message: problem}, nil)
	}
	for _, o := range r.Cases {
		switch o.Status {
		case Passed:
			add(o.Case, nil, nil)
		case Failed:
			add(o.Case, &junitNote{string(o.Fault.Property), o.Fault.String()}, nil)
		case Known:
			add(o.Case, nil, &junitNote{Message: "known failure: " + o.Reason})
		case Skipped:
			add(o.Case, nil, &junitNote{Message: o.Reason})
		}
	}
	return suite
}
