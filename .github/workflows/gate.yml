name: Performance gate

# Never pull_request_target: this runs the pull request's code, so it must have
# no secrets and a token that can only read.
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          # One processor is steady enough to show a small loss...
          - { cpu: 1, threshold: 5%, bench: "Sort/./rows=100k" }
          # ...but only several can show a loss of parallelism.
          - { cpu: 4, threshold: 15%, bench: "Sort/shape=uniform/rows=3M/engine=(parallel|external)" }
    steps:
      # This is the pull request merged into its base, so its first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Build the gate
        run: go build -o "$RUNNER_TEMP/onesort" ./cmd/onesort
      - name: Measure the engines against the base
        shell: bash
        env:
          ACCEPTED: ${{ contains(github.event.pull_request.labels.*.name, 'accept-slowdown') }}
          BENCH: ${{ matrix.bench }}
          CPU: ${{ matrix.cpu }}
          THRESHOLD: ${{ matrix.threshold }}
          GODEBUG: madvdontneed=0 # on a virtual machine, taking memory back is slow and erratic
        run: |
          status=0
          "$RUNNER_TEMP/onesort" gate --base HEAD^1 --budget 10m --progress --markdown \
            --policy .github/gate.toml --threshold "$THRESHOLD" --bench "$BENCH" ./bench -- -cpu "$CPU" |
            tee -a "$GITHUB_STEP_SUMMARY" || status=$?
          if [[ $status == 1 && $ACCEPTED == true ]]; then
            printf '\nThe accept-slowdown label accepts this regression.\n' >> "$GITHUB_STEP_SUMMARY"
            status=0
          fi
          exit "$status"
