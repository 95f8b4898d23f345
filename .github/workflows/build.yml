name: Tests and bundles

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, bin: .venv/bin, program: dist/Scumble/Scumble }
          - { os: macos-latest, bin: .venv/bin, program: dist/Scumble/Scumble }
          - { os: windows-latest, bin: .venv/Scripts, program: dist/Scumble/Scumble.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python packaging/bootstrap.py test
      - run: ${{ matrix.bin }}/python -m pip install ".[bundle]"
      - run: ${{ matrix.bin }}/python packaging/bundle.py
      - run: ${{ matrix.bin }}/python packaging/smoke.py ${{ matrix.program }}
      # An artifact would lose the programs' permissions.
      - run: tar -czf Scumble.tar.gz -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: Scumble-${{ matrix.os }}
          path: Scumble.tar.gz
