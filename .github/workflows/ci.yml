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
          name: release
          path: |
            dist/*.vsix
            dist/*.tar.gz
            dist/*.zip
            dist/SHA256SUMS

  # Apart, so that no package from npm runs with the right to write.
  release:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: sha256sum -c SHA256SUMS
      - run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
