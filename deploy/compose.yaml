# Photoplay alone, at http://127.0.0.1:8000. compose.tls.yaml adds the proxy, and compose.workers.yaml workers.
name: photoplay

services:
  photoplay:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: photoplay
    env_file:
      - path: .env
        required: false
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
      # - /srv/photos:/photos:ro  # a folder to watch
      # - /mnt/backups:/backups  # user 10001 must be able to write there
    restart: unless-stopped
    stop_grace_period: 1m
    init: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local  # the default one never drops old entries

volumes:
  data:
