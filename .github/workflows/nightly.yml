name: Performance since the last release

# Several small losses can each pass the gate. Against the last tag they add up,
# and bisecting shows each commit's share.
on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: gate
        uses: ./
        with:
          checkout: false
          packages: ./bench
          policy: .github/gate.toml
          budget: 30m
          bisect: true
      - if: failure() && steps.gate.outputs.samples != ''
        uses: actions/upload-artifact@v4
        with:
          name: samples
          path: ${{ steps.gate.outputs.samples }}
