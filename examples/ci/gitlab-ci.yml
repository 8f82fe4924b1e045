# Both gates in one GitLab job, with their results in the pipeline's test report. Add this to .gitlab-ci.yml.
profile-gates:
  image: debian:12
  variables:
    # These two are placeholders: the URL of the repository where you keep mpconv, and a tag or a whole commit id of it.
    MPCONV_URL: YOUR-MPCONV-URL
    MPCONV_REF: YOUR-REF
  cache:
    key: mpconv-$MPCONV_REF
    paths: [.mpconv/]
    when: always
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates git clang-22 libclang-rt-22-dev
  script:
    # mpconv is built only if the cache has none of these sources.
    - |
      sources=$(mktemp -d)
      git -C "$sources" init -q
      git -C "$sources" fetch -q --depth 1 "$MPCONV_URL" "$MPCONV_REF"
      git -C "$sources" checkout -q FETCH_HEAD
      folder=$PWD/.mpconv/$("$sources/scripts/build-static" --key)
      if [ ! -x "$folder/mpconv" ]; then
        rm -rf .mpconv
        "$sources/scripts/build-static" "$folder/mpconv"
      fi
      export PATH="$folder:$PATH"
    - ./record
    # The second gate runs even if the first one fails.
    - |
      status=0
      mpconv verify @mpconv.args app.profdata --binary build/app --report verify.xml || status=$?
      mpconv diff @mpconv.args app.profdata build/runs --after-binary build/app-profiled \
        --report diff.xml --report diff.html || status=$?
      exit "$status"
  artifacts:
    when: always
    paths: [diff.html]
    reports:
      junit: [verify.xml, diff.xml]
