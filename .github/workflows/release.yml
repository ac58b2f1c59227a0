name: release
on:
  push:
    tags: ["v*"]
permissions: {}
jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'macOS'
        run: cargo build --locked --release
      # A binary needs the glibc that it was linked with, so the runner's own would shut out RHEL 8 and Debian 11.
      - if: runner.os == 'Linux'
        name: Build with glibc 2.28
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --env CARGO_HOME=/tmp/cargo \
            --volume "$(rustc --print sysroot):/rust:ro" --volume "$PWD:/source" --workdir /source \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" \
            bash -c 'PATH=/rust/bin:$PATH cargo build --locked --release'
      - run: scripts/archive target/release/holdshort "holdshort-$(rustc --print host-tuple).tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: holdshort-*.tar.gz*
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions: {contents: write, packages: write}
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - name: Build and push the image
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --tag "$image" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$image"
      - uses: actions/download-artifact@v4
        with: {path: archives, merge-multiple: true}
      - run: scripts/krew-manifest "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" archives >archives/krew.yaml
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes archives/*
