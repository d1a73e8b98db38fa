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
        run: |
          status=0
          "$RUNNER_TEMP/onesort" gate --base HEAD^1 --budget 5m --progress --markdown \
            --policy .github/gate.toml ./bench | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
          if [[ $status == 1 && $ACCEPTED == true ]]; then
            printf '\nThe accept-slowdown label accepts this regression.\n' >> "$GITHUB_STEP_SUMMARY"
            status=0
          fi
          exit "$status"
