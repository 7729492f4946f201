# A hub, runners and a development Temporal server on one host. docs/fleet.md has the steps.
name: crewdeck

x-crewdeck: &crewdeck
  image: crewdeck
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  depends_on: [temporal]
  # The sandbox is bubblewrap, which needs user namespaces and a /proc of its own.
  security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

services:
  temporal:
    image: temporalio/temporal
    # It has no authentication, so no port of it is published.
    command: server start-dev --headless --ip 0.0.0.0 --db-filename /home/temporal/temporal.db
    restart: unless-stopped
    volumes: [temporal:/home/temporal]

  hub:
    <<: *crewdeck
    command: serve --no-open --host 0.0.0.0 --tls-cert /tls/hub.crt --tls-key /tls/hub.key --public-url https://localhost:4747
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:4747:4747"]
    volumes:
      - hub:/home/node
      - ./tls:/tls:ro
      - ${REPOSITORY:?Set REPOSITORY to the path of a git repository}:/repository

  runner:
    <<: *crewdeck
    command: runner --pool farm --hub https://hub:4747 --slots 2
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      NODE_EXTRA_CA_CERTS: /tls/hub.crt
      CREWDECK_TOKEN:
      ANTHROPIC_API_KEY:
    volumes: [./tls/hub.crt:/tls/hub.crt:ro]
    # On SIGTERM a runner finishes its steps. If this passes first, they go to another.
    stop_grace_period: 30m
    deploy:
      replicas: 2

volumes:
  temporal:
  hub:
