name: Performance gate

# Never pull_request_target: this runs the pull request's code, so it must have
# no secrets and a token that can only read.
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./
        with:
          checkout: false
          packages: ./bench
          bench: Sort/./rows=100k|Sort/shape=uniform/rows=3M
          policy: .github/gate.toml
