name: Tools
description: Provides micromamba, with which ./dev installs the rest, and keeps what it installed between runs.

runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: actions/cache@v4
      with:
        path: .tools
        key: tools-${{ github.job }}-${{ hashFiles('environment.yml', 'Cargo.lock', 'dev', 'scripts/*.sh') }}
