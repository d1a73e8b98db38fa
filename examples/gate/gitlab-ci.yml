# A job for .gitlab-ci.yml. It judges each merge request against its target, and
# each push to the default branch against the commit before it.
performance:
  image: golang:1.26
  variables:
    GIT_DEPTH: 0
  script:
    - go install github.com/onesort/onesort/cmd/onesort@latest
    - base=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}
    - status=0
    - onesort gate --base "$base" --budget 10m --samples gate-samples || status=$?
    - case " 0 $ACCEPTED " in *" $status "*) ;; *) exit "$status" ;; esac
  artifacts:
    when: on_failure
    paths: [gate-samples]
  rules:
    # A label accepts a regression (1) or a "cannot judge" (3), but never an error.
    - if: $CI_MERGE_REQUEST_LABELS =~ /(^|,)accept-slowdown(,|$)/
      variables: { ACCEPTED: "1 3" }
    - if: $CI_MERGE_REQUEST_LABELS =~ /(^|,)accept-undecided(,|$)/
      variables: { ACCEPTED: "3" }
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
