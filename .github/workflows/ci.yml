# Runs .ci/run, which is also how the tests and checks are run on any other machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    # This image has PostgreSQL, the Docker client and a Chromium that is not a snap. .ci/run installs the rest.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      # A shallow checkout is enough, because the tests make their own repositories.
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The tests run on the oldest supported Python. .ci/run also installs the wheel on 3.13.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: "20"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
