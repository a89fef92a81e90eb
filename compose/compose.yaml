# A clinic on one server. docs/deployment.md says what goes in the .env file beside this one.
name: annae

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-database-url: &database-url postgresql://annae:${POSTGRES_PASSWORD:?set it in .env}@postgres/annae

services:
  app:
    <<: *confined
    image: annae
    build: ..
    pull_policy: build
    environment:
      ANNAE_DATABASE_URL: *database-url
      ANNAE_SECRET_KEYS: ${ANNAE_SECRET_KEYS:?set it in .env}
      ANNAE_PUBLIC_URL: https://${ANNAE_HOST:?set it in .env}
      ANNAE_TRUSTED_PROXIES: 172.29.119.0/24
    env_file: .env
    tmpfs: [/tmp]
    networks: [front, database]
    stop_grace_period: 45s
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  proxy:
    <<: *confined
    image: caddy:2
    cap_add: [NET_BIND_SERVICE]
    environment:
      ANNAE_HOST: ${ANNAE_HOST}
    # IPv4 only: Docker would relay IPv6 visitors under its own address, and they would share one limit.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: annae
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    shm_size: 256mb
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=annae]
      interval: 5s
      start_period: 60s

  backup:
    <<: *confined
    image: postgres:17-bookworm
    # The folder may belong to the operator rather than to root.
    cap_add: [DAC_OVERRIDE]
    init: true
    stop_signal: SIGTERM
    entrypoint: [sh, -c, "while :; do sh /scripts/backup.sh /backups && sleep 1d || sleep 5m; done"]
    environment:
      ANNAE_DATABASE_URL: *database-url
    volumes:
      - ../k8s/base/backup.sh:/scripts/backup.sh:ro
      - ../k8s/base/restore.sh:/scripts/restore.sh:ro
      - ./backups:/backups
    networks: [database]
    depends_on:
      app: {condition: service_healthy}

networks:
  front:
    ipam:
      config:
        - subnet: 172.29.119.0/24
  database:
    internal: true

volumes:
  certificates:
  database:
