# For the output of `pgsolo metrics`. Set the task names and the limits to suit your jobs.
groups:
  - name: pgsolo
    rules:
      - alert: PgsoloMissedRun
        expr: >-
          time() - pgsolo_last_success_timestamp_seconds{task="backup"} > 26 * 3600
          or absent(pgsolo_last_success_timestamp_seconds{task="backup"})
        for: 10m
        annotations:
          summary: "{{ $labels.task }} has not succeeded for 26 hours"

      - alert: PgsoloLostLease
        expr: increase(pgsolo_runs_total{outcome="lost"}[15m]) > 0 or pgsolo_silent_runs > 0
        annotations:
          summary: "{{ $labels.task }} has lost its lease, or has stopped renewing it"

      # A task under `pgsolo lead` is held for ever, so leave those out.
      - alert: PgsoloLongHold
        expr: pgsolo_held_seconds{task!="scheduler"} > 4 * 3600
        annotations:
          summary: "{{ $labels.task }} has been held for over 4 hours"
