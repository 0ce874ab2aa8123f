# Beside the App, which runs no programs: the sensors that it reports as delegated.
# Copy to .github/workflows/.
name: Sensors

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  sensors:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      # Sensors use the repository's own programs, so install those first.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      # Rulekeeper has no public home yet. Replace OWNER with the account that holds your copy.
      - uses: OWNER/rulekeeper@main
        with:
          run: sense
