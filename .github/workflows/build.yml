name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y xvfb mesa-vulkan-drivers libgl1-mesa-dri libegl1 libgles2
      - run: .ci/run

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, target: x86_64-unknown-linux-gnu, os: ubuntu-24.04 }
          - { platform: linux-aarch64, target: aarch64-unknown-linux-gnu, os: ubuntu-24.04 }
          - { platform: windows-x86_64, target: x86_64-pc-windows-msvc, os: windows-2022 }
          - { platform: windows-aarch64, target: aarch64-pc-windows-msvc, os: windows-2022 }
          - { platform: macos-x86_64, target: x86_64-apple-darwin, os: macos-15 }
          - { platform: macos-aarch64, target: aarch64-apple-darwin, os: macos-15 }
          - { platform: android-aarch64, target: aarch64-linux-android, os: ubuntu-24.04 }
          - { platform: web-wasm32, target: wasm32-unknown-emscripten, os: ubuntu-24.04 }
    runs-on: ${{ matrix.os }}
    env:
      # The web's flags are unstable ones, and 1.95 cannot build its standard library with them.
      RUSTUP_TOOLCHAIN: 1.94.0
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.94.0 --profile minimal --component rust-src --target ${{ matrix.target }}
      - if: matrix.platform == 'web-wasm32'
        uses: mymindstorm/setup-emsdk@v14
        with:
          version: 4.0.20
      - run: cargo xtask package ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.platform }}
          path: target/libraries

  package:
    needs: library
    # A platform that fails is left out of the zips.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: libraries
      - run: cargo xtask package --libraries libraries
      - uses: actions/upload-artifact@v4
        with:
          name: zips
          path: target/package
