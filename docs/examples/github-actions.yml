# Save as .github/workflows/gemm.yml. The runner has a GPU, and gemmsweep on its PATH.
name: GEMM speed

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *" # a driver changes without a commit

permissions:
  contents: read

jobs:
  gate:
    runs-on: [self-hosted, linux]
    concurrency: gemm-gpu # two jobs on one card give no verdict
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4

      - name: Compare with the baselines
        run: |
          status=0
          gemmsweep --baseline baselines -o results.json --report verdict.md || status=$?
          if [ -f verdict.md ]; then cat verdict.md >>"$GITHUB_STEP_SUMMARY"; fi
          # Exit 4 is no regression, and no pass either. To let it through, add `exit 0` here.
          if [ "$status" -eq 4 ]; then echo "::warning::No verdict: see the summary"; fi
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gemm-results
          path: results.json
