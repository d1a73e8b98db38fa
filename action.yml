name: onesort gate
description: Pass or fail a change to a Go module on performance, and name the functions that became slower.
branding: { icon: activity, color: green }

inputs:
  packages:
    description: The packages whose benchmarks are judged, separated by spaces.
    default: ./...
  bench:
    description: Only the benchmarks that match this pattern, as in go test -bench.
  threshold:
    description: How much worse is a regression, such as 5%.
  policy:
    description: A policy file.
  budget:
    description: The time for building and measuring.
    default: 10m
  shard:
    description: The share of the benchmarks that this job judges, such as 2/4.
  bisect:
    description: After a regression, find the commits at which it arose.
    default: "false"
  go-test-flags:
    description: Flags for go test, separated by spaces.
  base:
    description: >-
      The git ref to compare with. By default it is the target of a pull request,
      the commit before a push, and otherwise the last tag.
  working-directory:
    description: The folder of the module.
    default: .
  accept-label:
    description: The label that accepts a regression, and also a "cannot judge".
    default: accept-slowdown
  accept-undecided-label:
    description: The label that accepts only a "cannot judge".
    default: accept-undecided
  checkout:
    description: Set it to false if an earlier step has checked out the code, with fetch-depth 0.
    default: "true"
  go-version:
    description: The Go to install. Set it to "" to use that of an earlier step.
    default: stable

outputs:
  verdict:
    description: pass, regression, undecided or error.
    value: ${{ steps.gate.outputs.verdict }}
  samples:
    description: The folder with old.txt, new.txt and the profiles.
    value: ${{ steps.gate.outputs.samples }}

runs:
  using: composite
  steps:
    - if: inputs.checkout == 'true'
      uses: actions/checkout@v5
      with:
        fetch-depth: 0
        persist-credentials: false
    - if: inputs.go-version != ''
      uses: actions/setup-go@v6
      with:
        go-version: ${{ inputs.go-version }}
        cache-dependency-path: "**/go.sum"
    - name: Build the gate
      shell: bash
      env: { GOTOOLCHAIN: auto, GOWORK: "off", GOFLAGS: -buildvcs=false }
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/onesort" ./cmd/onesort
    - id: gate
      name: Measure against the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Everything reaches the script as a variable, so that none of it can become code.
      env:
        GATE_PACKAGES: ${{ inputs.packages }}
        GATE_BENCH: ${{ inputs.bench }}
        GATE_THRESHOLD: ${{ inputs.threshold }}
        GATE_POLICY: ${{ inputs.policy }}
        GATE_BUDGET: ${{ inputs.budget }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_BISECT: ${{ inputs.bisect }}
        GATE_GO_TEST_FLAGS: ${{ inputs.go-test-flags }}
        GATE_BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        GATE_BEFORE: ${{ github.event.before }}
        GATE_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        GATE_ACCEPT: >-
          ${{ contains(github.event.pull_request.labels.*.name, inputs.accept-label) ||
          contains(github.event.head_commit.message, format('[{0}]', inputs.accept-label)) }}
        GATE_ACCEPT_UNDECIDED: >-
          ${{ contains(github.event.pull_request.labels.*.name, inputs.accept-undecided-label) ||
          contains(github.event.head_commit.message, format('[{0}]', inputs.accept-undecided-label)) }}
      run: bash "$GITHUB_ACTION_PATH/.github/gate.sh"
