# Adds Valkey and a worker, which then does the photos' analysis. README.md says what to put in .env.
x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  logging:
    driver: local
  networks:
    - workers

services:
  photoplay:
    environment:
      PHOTOPLAY_BROKER: &broker redis://:${VALKEY_PASSWORD:?make one with openssl rand -hex 24}@valkey:6379
    networks:
      - default
      - workers

  valkey:
    <<: *confined
    image: valkey/valkey:9
    user: 10003:10003
    # Pictures pass through it, so it writes nothing to disk.
    command: [valkey-server, --save, "", --appendonly, "no", --maxmemory, 1gb, --requirepass, "${VALKEY_PASSWORD}"]
    # ports: ["10.0.0.5:6379:6379"]  # for workers on other machines: an address in a private network

  worker:
    <<: *confined
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: photoplay
    command: [photoplay, worker]
    environment:
      PHOTOPLAY_BROKER: *broker
    volumes:
      - worker-models:/data
    tmpfs:
      - /tmp
    init: true
    healthcheck:
      disable: true  # the image's asks for a page

networks:
  workers:

volumes:
  worker-models:
