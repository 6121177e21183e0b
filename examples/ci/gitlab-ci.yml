# For .gitlab-ci.yml in a project that has kernel files under bench/. Set the variable CLGAUGE_URL to the git URL of
# clgauge. A request that renames or removes a kernel says so in .clgauge-gate.toml.
performance:
  image:
    name: mambaorg/micromamba:debian12
    docker:
      user: root
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - apt-get update -qq && apt-get install -y -qq git
    - micromamba create --yes --prefix /tmp/gcc16 --channel conda-forge gxx=16 cmake=4.4
    - export PATH="/tmp/gcc16/bin:$PATH" CXX='g++ --sysroot=/'
    - git clone --depth 1 "$CLGAUGE_URL" /tmp/clgauge
    - /tmp/clgauge/scripts/quickstart --filter dispatch/launch
    - git fetch --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --detach /tmp/base FETCH_HEAD
    - >
      /tmp/clgauge/build/clgauge ab --budget 60 --allow-no-base --out verdicts.xml
      --base 'cd /tmp/base && /tmp/clgauge/build/clgauge --kernel bench/*.toml'
      --new '/tmp/clgauge/build/clgauge --kernel bench/*.toml'
  artifacts:
    when: always
    reports:
      junit: verdicts.xml
