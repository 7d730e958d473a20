# `docker compose up` serves on http://127.0.0.1:8000, and prints the admin key the first time.
# `docker compose up --scale hustings=3` runs three replicas behind the same address.
name: hustings

services:
  # Makes the database's password once, at random. It never leaves the `secrets` volume.
  password:
    image: postgres:17-bookworm
    command:
      - sh
      - -euc
      - |
        test -s /secrets/pgpass && exit
        password=$$(od -An -N24 -tx1 /dev/urandom | tr -dc 0-9a-f)
        umask 077
        echo "$$password" > /secrets/postgres && chown postgres /secrets/postgres
        echo "*:*:*:*:$$password" > /secrets/new && chown 10001 /secrets/new
        mv /secrets/new /secrets/pgpass
    volumes: ["secrets:/secrets"]
    network_mode: none

  database:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: hustings
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes: ["secrets:/secrets:ro", "database:/var/lib/postgresql/data"]
    networks: [back]
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hustings]
      interval: 2s
      retries: 30
    depends_on:
      password: { condition: service_completed_successfully }
    restart: unless-stopped

  hustings:
    build: .
    pull_policy: build # or else `up` would keep the image that it built from an earlier version
    environment:
      HUSTINGS_DATABASE_URL: postgresql://hustings@database/hustings
      PGPASSFILE: /secrets/pgpass
      HUSTINGS_ADMIN_KEY: ${HUSTINGS_ADMIN_KEY:-}
      HUSTINGS_PUBLIC_URL: ${HUSTINGS_PUBLIC_URL:-}
      # Replicas publish no port, so only the proxy below reaches them from these networks.
      HUSTINGS_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      HUSTINGS_NEW_ANNOTATORS_PER_HOUR: ${HUSTINGS_NEW_ANNOTATORS_PER_HOUR:-}
      HUSTINGS_PROPOSALS_PER_HOUR: ${HUSTINGS_PROPOSALS_PER_HOUR:-}
      HUSTINGS_LOG_LEVEL: ${HUSTINGS_LOG_LEVEL:-}
    volumes: ["secrets:/secrets:ro"]
    networks: [default, back]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

  proxy:
    image: nginx:1.28-alpine
    ports: ["${HUSTINGS_LISTEN:-127.0.0.1:8000}:8000"]
    # Compose recreates a container when its environment changes, but not when the content of `configs` does.
    command: [sh, -euc, 'printenv SITE > /etc/nginx/conf.d/default.conf; exec nginx -g "daemon off;"']
    environment:
      SITE: |
        resolver 127.0.0.11 valid=5s ipv6=off;
        upstream replicas {
          zone replicas 64k;
          server hustings:8000 resolve max_fails=0;
          keepalive 64;
        }
        server {
          listen 8000;
          access_log off;  # paths hold annotators' ids
          error_log stderr crit;
          client_max_body_size 0;  # the service checks the key first, then its own limits
          set_real_ip_from ${HUSTINGS_FRONT_PROXY:-127.0.0.1};
          real_ip_header X-Forwarded-For;
          location / {
            proxy_pass http://replicas;
            proxy_http_version 1.1;
            proxy_request_buffering off;
            proxy_connect_timeout 2s;
            proxy_read_timeout 1h;
            proxy_set_header Connection "";
            proxy_set_header Host $$http_host;
            proxy_set_header X-Forwarded-For $$remote_addr;
          }
        }
    depends_on:
      hustings: { condition: service_healthy }
    restart: unless-stopped

networks:
  back: { internal: true }

volumes:
  database:
  secrets:
