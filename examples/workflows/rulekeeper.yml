# The gate and the sensors, with no server. Copy to .github/workflows/.
name: Rulekeeper

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  rules:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      # Rulekeeper has no public home yet. Replace OWNER with the account that holds your copy.
      - uses: OWNER/rulekeeper@main
