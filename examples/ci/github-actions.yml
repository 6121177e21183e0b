# Copy to .github/workflows/ in a project that has kernel files under bench/. It fails a pull request that makes a
# kernel slower or wrong. Set the repository variable CLGAUGE_URL to the git URL of clgauge. A request that renames or
# removes a kernel says so in .clgauge-gate.toml.
name: performance

on: pull_request

permissions:
  contents: read

jobs:
  ab:
    runs-on: ubuntu-24.04
    steps:
      # This is the request merged into its target, so the first parent differs from it by the request alone.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2

      - name: Install GCC 16 and CMake 4.4
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/gcc16" --override-channels --channel conda-forge \
            gxx=16 cmake=4.4

      - name: Build clgauge
        env:
          CLGAUGE_URL: ${{ vars.CLGAUGE_URL }}
        run: |
          git clone --depth 1 "$CLGAUGE_URL" "$RUNNER_TEMP/clgauge"
          export PATH="$RUNNER_TEMP/gcc16/bin:$PATH" CXX='g++ --sysroot=/'
          "$RUNNER_TEMP/clgauge/scripts/quickstart" --filter dispatch/launch

      - name: Measure both sides in alternation
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          export PATH="$RUNNER_TEMP/clgauge/build:$PATH"
          clgauge ab --budget 60 --allow-no-base --out verdicts.md --out verdicts.xml \
            --base 'cd "$RUNNER_TEMP/base" && clgauge --kernel bench/*.toml' \
            --new 'clgauge --kernel bench/*.toml'

      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('verdicts.md') != '' }}
        run: cat verdicts.md >> "$GITHUB_STEP_SUMMARY"
