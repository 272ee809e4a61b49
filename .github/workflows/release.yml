# Builds the packages for every platform. A tag also gets a draft release; no registry is written to.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # Windows then needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Build
        run: |
          rustup update stable --no-self-update
          rustup target add "$TARGET"
          python -m pip install -r packaging/requirements.txt
          python packaging/build.py --target "$TARGET" --out dist
      - name: Try the wheel and the npm packages
        run: |
          python -m pip install --no-index dist/*.whl
          toolfold inspect specs/shop/toolfold.yaml
          npm install --prefix tried ./dist/*.tgz
          node tried/node_modules/toolfold/launcher.js inspect specs/shop/toolfold.yaml
      - name: Hold the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(toolfold --version)" = "toolfold ${GITHUB_REF_NAME#v}"
      - name: Keep one copy of the npm package that all platforms share
        if: matrix.target != 'x86_64-unknown-linux-musl'
        run: rm dist/toolfold-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum toolfold-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes toolfold-* SHA256SUMS
