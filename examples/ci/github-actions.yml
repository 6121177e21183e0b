# Copy to .github/workflows/ in a project that has kernel files under bench/. It fails a pull request that makes a
# kernel slower or wrong. Set the repository variable CLGAUGE_URL to the git URL of clgauge.
name: performance

on: pull_request

permissions:
  contents: read

jobs:
  ab:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base

      - name: Build clgauge
        env:
          CLGAUGE_URL: ${{ vars.CLGAUGE_URL }}
        run: |
          git clone --depth 1 "$CLGAUGE_URL" clgauge
          clgauge/scripts/quickstart --filter dispatch/launch

      - name: Measure both sides in alternation
        run: |
          clgauge/build/clgauge ab --budget 60 --out verdicts.md --out verdicts.xml \
            --base 'clgauge/build/clgauge --kernel base/bench/*.toml' \
            --new 'clgauge/build/clgauge --kernel new/bench/*.toml'

      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('verdicts.md') != '' }}
        run: cat verdicts.md >> "$GITHUB_STEP_SUMMARY"
