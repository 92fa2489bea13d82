# promtool test rules alerts_test.yml
rule_files:
  - alerts.yml
evaluation_interval: 30s

tests:
  - name: a daemon is down after a minute, but not over a restart, and other jobs do not count
    interval: 30s
    input_series:
      - series: 'up{job="vicinity", instance="dead"}'
        values: 1 1 0 0 0 0 1 1
      - series: 'up{job="vicinity", instance="restarted"}'
        values: 1 1 1 0 0 1 1 1
      - series: 'up{job="other", instance="database"}'
        values: 0x7
    alert_rule_test:
      - {eval_time: 90s, alertname: VicinityDaemonDown, exp_alerts: []}
      - eval_time: 2m
        alertname: VicinityDaemonDown
        exp_alerts:
          - exp_labels: {severity: critical, job: vicinity, instance: dead}
            exp_annotations:
              summary: The daemon at dead does not answer.
              description: Games keep what they hold, but get nothing new and cannot edit. Read its log.
      - {eval_time: 3m, alertname: VicinityDaemonDown, exp_alerts: []}

  - name: a viewer that is stuck fires, and teleports do not
    interval: 30s
    input_series:
      - series: 'vicinity_longest_not_ready_seconds{job="vicinity", instance="stuck"}'
        values: 0 5 35 65 0
      - series: 'vicinity_longest_not_ready_seconds{job="vicinity", instance="teleporting"}'
        values: 0.2 3 10 0.5 0
    alert_rule_test:
      - {eval_time: 30s, alertname: VicinityViewerNotReady, exp_alerts: []}
      - eval_time: 1m
        alertname: VicinityViewerNotReady
        exp_alerts:
          - exp_labels: {severity: critical, job: vicinity, instance: stuck}
            exp_annotations:
              summary: A viewer on stuck has not been ready for 35s.
              description: Find it with `vicinity top`, and ask `vicinity why` about what it lacks.
      - {eval_time: 2m, alertname: VicinityViewerNotReady, exp_alerts: []}

  - name: two minutes over budget fire, and passing through a dense place does not
    interval: 30s
    input_series:
      - series: 'vicinity_over_budget_clients{job="vicinity", instance="small"}'
        values: 0 1 1 2 1 1 1 0
      - series: 'vicinity_over_budget_clients{job="vicinity", instance="passing"}'
        values: 0 1 1 0 1 1 1 0
    alert_rule_test:
      - {eval_time: 2m, alertname: VicinityOverBudget, exp_alerts: []}
      - eval_time: 3m
        alertname: VicinityOverBudget
        exp_alerts:
          - exp_labels: {severity: warning, job: vicinity, instance: small}
            exp_annotations:
              summary: Clients of small want more than their pools hold.
              description: They go without the farthest detail. `vicinity budget` gives the pool sizes that suffice.
      - {eval_time: 3m30s, alertname: VicinityOverBudget, exp_alerts: []}

  - name: a loop that is late for 5% of its work fires; 0.5%, one bad minute and idleness do not
    interval: 30s
    input_series:
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="slow", le="0.05"}'
        values: 0+950x16 16200+1000x9
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="slow", le="0.1"}'
        values: 0+1000x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="slow", le="+Inf"}'
        values: 0+1000x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="healthy", le="0.05"}'
        values: 0+995x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="healthy", le="0.1"}'
        values: 0+1000x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="healthy", le="+Inf"}'
        values: 0+1000x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="hiccup", le="0.05"}'
        values: 0+1000x10 10500 11000+1000x14
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="hiccup", le="0.1"}'
        values: 0+1000x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="hiccup", le="+Inf"}'
        values: 0+1000x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="idle", le="0.05"}'
        values: 0x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="idle", le="0.1"}'
        values: 0x26
      - series: 'vicinity_loop_lag_seconds_bucket{job="vicinity", instance="idle", le="+Inf"}'
        values: 0x26
    alert_rule_test:
      - {eval_time: 5m, alertname: VicinityLoopLag, exp_alerts: []}
      - eval_time: 7m
        alertname: VicinityLoopLag
        exp_alerts:
          - exp_labels: {severity: warning, job: vicinity, instance: slow}
            exp_annotations:
              summary: Work on slow waits over 50 ms for the loop.
              description: All its clients are served late. Give it more processor time, or fewer viewers.
      - {eval_time: 11m, alertname: VicinityLoopLag, exp_alerts: []}

  - name: one store error fires for ten minutes, and a restart that clears the count does not
    interval: 30s
    input_series:
      - series: 'vicinity_store_errors_total{job="vicinity", instance="full", access="write"}'
        values: 0x3 1x29 0x5
      - series: 'vicinity_store_errors_total{job="vicinity", instance="full", access="read"}'
        values: 0x39
    alert_rule_test:
      - {eval_time: 90s, alertname: VicinityStoreErrors, exp_alerts: []}
      - eval_time: 2m
        alertname: VicinityStoreErrors
        exp_alerts:
          - exp_labels: {severity: critical, job: vicinity, instance: full, access: write}
            exp_annotations:
              summary: The store of full has write errors.
              description: The disk is full or failing, or the world is damaged. The log says which.
      - {eval_time: 13m, alertname: VicinityStoreErrors, exp_alerts: []}
      - {eval_time: 18m, alertname: VicinityStoreErrors, exp_alerts: []}

  - name: store errors from before the first scrape fire, and do not again after a gap in the scrapes
    interval: 30s
    input_series:
      - series: 'vicinity_store_errors_total{job="vicinity", instance="damaged", access="read"}'
        values: 3x29 _x20 3x20
    alert_rule_test:
      - eval_time: 1m
        alertname: VicinityStoreErrors
        exp_alerts:
          - exp_labels: {severity: critical, job: vicinity, instance: damaged, access: read}
            exp_annotations:
              summary: The store of damaged has read errors.
              description: The disk is full or failing, or the world is damaged. The log says which.
      - {eval_time: 11m, alertname: VicinityStoreErrors, exp_alerts: []}
      - {eval_time: 32m, alertname: VicinityStoreErrors, exp_alerts: []}

  - name: items that fail fire by kind
    interval: 30s
    input_series:
      - series: 'vicinity_item_failures_total{job="vicinity", instance="game", kind="asset"}'
        values: 0x3 2x30
      - series: 'vicinity_item_failures_total{job="vicinity", instance="game", kind="region"}'
        values: 0x34
    alert_rule_test:
      - {eval_time: 90s, alertname: VicinityItemsFailing, exp_alerts: []}
      - eval_time: 2m
        alertname: VicinityItemsFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: vicinity, instance: game, kind: asset}
            exp_annotations:
              summary: Items of kind asset fail to load on game.
              description: They are damaged, or can never fit a client's pool. The log says which.
      - {eval_time: 13m, alertname: VicinityItemsFailing, exp_alerts: []}
