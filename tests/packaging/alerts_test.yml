# For promtool test rules: each alert fires when it should, and not before.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - {series: 'pgsolo_last_success_timestamp_seconds{task="backup"}', values: 0x400}
      - {series: 'pgsolo_runs_total{task="backup",outcome="lost"}', values: 0x12 1x12}
      - {series: 'pgsolo_held_seconds{task="backup"}', values: 0+300x60}
    alert_rule_test:
      - {eval_time: 25h, alertname: PgsoloMissedRun}
      - {eval_time: 30m, alertname: PgsoloLostLease}
      - {eval_time: 3h, alertname: PgsoloLongHold}
      - eval_time: 27h
        alertname: PgsoloMissedRun
        exp_alerts:
          - exp_labels: {task: backup}
            exp_annotations: {summary: backup has not succeeded for 26 hours}
      - eval_time: 70m
        alertname: PgsoloLostLease
        exp_alerts:
          - exp_labels: {task: backup, outcome: lost}
            exp_annotations: {summary: "backup has lost its lease, or has stopped renewing it"}
      - eval_time: 5h
        alertname: PgsoloLongHold
        exp_alerts:
          - exp_labels: {task: backup}
            exp_annotations: {summary: backup has been held for over 4 hours}
