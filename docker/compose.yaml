# docker compose -f docker/compose.yaml up, and Prometheus is at http://127.0.0.1:9090.
# A game's container mounts the volume `socket`, joins group 10001, and connects to unix:/run/vicinity/socket.
name: vicinity

services:
  vicinity:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        BASE: ${BASE:-debian:12-slim}
    command: [--metrics, "127.0.0.1:9464"]
    volumes:
      - world:/world
      - socket:/run/vicinity
    # Prometheus shares this network, so its port is published here.
    ports: ["127.0.0.1:9090:9090"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: ${PROMETHEUS:-prom/prometheus:v2.42.0}
    network_mode: service:vicinity
    volumes:
      - ../monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus
    depends_on:
      vicinity:
        condition: service_healthy
    restart: unless-stopped

volumes:
  world:
  socket:
  metrics:
