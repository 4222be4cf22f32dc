# docker compose up                         the demo, at http://localhost:8080
# docker compose --profile kubeconfig up    also your cluster, at http://localhost:8081
# docker compose --profile postgres up      also your cluster with its history in PostgreSQL, at http://localhost:8082
#
# None has a sign-in, so each is published on loopback only. See docs/install.md.
name: rankwatch

x-rankwatch: &rankwatch
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# A published port needs the container to listen on its own network address.
x-listening: &listening
  RANKWATCH_HOST: 0.0.0.0
  RANKWATCH_ALLOW_UNAUTHENTICATED: "true"
  RANKWATCH_ALLOWED_HOST: localhost

x-watching: &watching
  <<: *rankwatch
  command: [serve, --kubeconfig, /kubeconfig]
  # Only its owner may read a kubeconfig. The image's group owns /data.
  user: "${KUBECONFIG_OWNER:-1000}:65532"
  volumes:
    - type: bind
      source: ${KUBECONFIG:-~/.kube/config}
      target: /kubeconfig
      read_only: true
    - history:/data

services:
  demo:
    <<: *rankwatch
    command: [demo]
    environment: *listening
    ports: ["127.0.0.1:8080:8080"]

  cluster:
    <<: *watching
    profiles: [kubeconfig]
    environment:
      <<: *listening
      RANKWATCH_PUBLIC_URL: http://localhost:8081
      RANKWATCH_DATABASE: sqlite:////data/rankwatch.db
    ports: ["127.0.0.1:8081:8080"]

  cluster-postgres:
    <<: *watching
    profiles: [postgres]
    environment:
      <<: *listening
      RANKWATCH_PUBLIC_URL: http://localhost:8082
      RANKWATCH_DATABASE: postgresql://rankwatch:${POSTGRES_PASSWORD:-rankwatch}@postgres/rankwatch
      RANKWATCH_BACKUP_DIR: /data
      RANKWATCH_LEASE: "false"
    ports: ["127.0.0.1:8082:8080"]
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    profiles: [postgres]
    environment:
      POSTGRES_USER: rankwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-rankwatch}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it sets itself up, the server answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rankwatch]
      interval: 2s
      retries: 30

volumes:
  history:
  postgres:
