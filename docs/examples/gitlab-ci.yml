# Add to .gitlab-ci.yml. The runner has a GPU, and gemmsweep on its PATH.
gemm-speed:
  tags: [gpu]
  resource_group: gemm-gpu # two jobs on one card give no verdict
  timeout: 20 minutes
  script:
    - gemmsweep --baseline baselines -o results.json --report verdict.xml
  allow_failure:
    exit_codes: 4 # no verdict shows as a warning
  artifacts:
    when: always
    paths: [results.json]
    reports:
      junit: verdict.xml
