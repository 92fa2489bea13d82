groups:
  - name: vicinity
    rules:
      # A scrape waits for the loop, so this also catches a loop that is stuck.
      - alert: VicinityDaemonDown
        expr: up{job="vicinity"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The daemon at {{ $labels.instance }} does not answer.
          description: Games keep what they hold, but get nothing new and cannot edit. Read its log.

      # The metric is a duration already, so there is no `for`.
      - alert: VicinityViewerNotReady
        expr: vicinity_longest_not_ready_seconds > 10
        labels:
          severity: critical
        annotations:
          summary: A viewer on {{ $labels.instance }} has not been ready for {{ $value | humanizeDuration }}.
          description: Find it with `vicinity top`, and ask `vicinity why` about what it lacks.

      - alert: VicinityOverBudget
        expr: vicinity_over_budget_clients > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Clients of {{ $labels.instance }} want more than their pools hold.
          description: They go without the farthest detail. `vicinity budget` gives the pool sizes that suffice.

      - alert: VicinityLoopLag
        expr: histogram_quantile(0.99, rate(vicinity_loop_lag_seconds_bucket[2m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Work on {{ $labels.instance }} waits over 50 ms for the loop.
          description: All its clients are served late. Give it more processor time, or fewer viewers.

      # increase() cannot see errors from before the first scrape, which the second line adds.
      - alert: VicinityStoreErrors
        expr: |
          increase(vicinity_store_errors_total[10m]) > 0
            or (vicinity_store_errors_total > 0 unless last_over_time(vicinity_store_errors_total[1h] offset 10m))
        labels:
          severity: critical
        annotations:
          summary: The store of {{ $labels.instance }} has {{ $labels.access }} errors.
          description: The disk is full or failing, or the world is damaged. The log says which.

      - alert: VicinityItemsFailing
        expr: increase(vicinity_item_failures_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Items of kind {{ $labels.kind }} fail to load on {{ $labels.instance }}.
          description: They are damaged, or can never fit a client's pool. The log says which.
