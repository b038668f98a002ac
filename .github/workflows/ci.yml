name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - run: make lint
      - run: make test
      - if: runner.os == 'Linux'
        run: make race

  e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - uses: mamba-org/setup-micromamba@v2
      - run: make e2e

  publish:
    if: github.ref_type == 'tag'
    needs: [test, e2e]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      # Apart, so that no install script sees the token.
      - run: npm ci
      - run: make publish
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
          RELEASE_TAG: ${{ github.ref_name }}
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: dist/*.vsix
