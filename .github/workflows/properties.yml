# Runs the property tests on cases that they have not seen. `./dev test` always tries the same ones.
#
# A test that fails prints its seed and its smallest failing input. To replay it:
#   PROPTEST_RNG_SEED=<seed> PROPTEST_CASES=<cases> ./dev native <name of the test>
name: Properties

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: A whole number. Leave it empty for a new one.
        required: false

permissions:
  contents: read

jobs:
  properties:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      PROPTEST_RNG_SEED: ${{ inputs.seed || github.run_id }}
      PROPTEST_CASES: "3000"
      # Faster, and unlike a release build it keeps the assertions and overflow checks.
      CARGO_PROFILE_TEST_OPT_LEVEL: "2"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: ./dev native --no-fail-fast --test properties --test editor --test gclog
