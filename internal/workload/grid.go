package workload

import "fmt"

// A Grid stands for a workload with every combination of its values. An empty
// list leaves that field of Base as it is.
type Grid struct {
	Base    Workload
	Files   []string // in place of Shapes and Rows
	Shapes  []string
	Rows    []int64
	Memory  []int64
	Workers []int
}

// Workloads returns the combinations, or an error if two would share a name.
func (g Grid) Workloads() ([]Workload, error) {
	all := []Workload{g.Base}
	if len(g.Files) > 0 {
		all = vary(all, g.Files, func(w *Workload, file string) { w.File, w.Seed = file, 0 })
	} else {
		all = vary(all, g.Shapes, func(w *Workload, shape string) { w.Shape = shape })
		all = vary(all, g.Rows, func(w *Workload, rows int64) { w.Rows = rows })
	}
	all = vary(all, g.Memory, func(w *Workload, memory int64) { w.Memory = memory })
	all = vary(all, g.Workers, func(w *Workload, workers int) { w.Workers = workers })

	files := map[string]string{}
	for _, w := range all {
		if other, taken := files[w.Name()]; taken && other != w.File {
			return nil, fmt.Errorf("%s and %s would have the same name in the results; rename or link one", other, w.File)
		}
		files[w.Name()] = w.File
	}
	return all, nil
}

func vary[T any](workloads []Workload, values []T, set func(*Workload, T)) []Workload {
	if len(values) == 0 {
		return workloads
	}
	var varied []Workload
	for _, w := range workloads {
		for _, value := range values {
			set(&w, value)
			varied = append(varied, w)
		}
	}
	return varied
}
