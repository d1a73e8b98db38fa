package layout

// Of returns the layout of a *job.Input. Package job sets it, so that the
// checker can see a layout without any public signature showing one.
var Of func(input any) *Layout
