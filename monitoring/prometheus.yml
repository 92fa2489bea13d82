# Watches a daemon that was started with --metrics 127.0.0.1:9464.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  # VicinityDaemonDown looks for this job name.
  - job_name: vicinity
    static_configs:
      - targets: ["127.0.0.1:9464"]
