# UNTRIED: this workflow has never run. Its recipe has been built and run on Linux only.
name: Bundles (untried)

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on nothing older than the system that built it.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libportaudio2 libxcb-cursor0 libxcb-icccm4 libxcb-image0 \
            libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0
      - run: python -m pip install --constraint requirements.lock . pyinstaller pillow
      - run: python packaging/bundle.py
      - uses: actions/upload-artifact@v4
        with:
          name: audio-organizer-${{ runner.os }}
          path: dist/audio-organizer-*
          if-no-files-found: error
