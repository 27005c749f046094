# Adds Caddy on ports 80 and 443. README.md says what to put in .env.
services:
  photoplay:
    environment:
      PHOTOPLAY_URL: &url ${PHOTOPLAY_URL:?such as https://photos.example.org}
      PHOTOPLAY_PROXY: &proxy ${PHOTOPLAY_NETWORK:-172.30.87}.2

  proxy:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: proxy
    environment:
      PHOTOPLAY_URL: *url
      PHOTOPLAY_UPSTREAM: photoplay:8000
      CADDY_TLS: ${CADDY_TLS:-}
    ports:
      # IPv4 only: Docker would pass on every IPv6 visitor under one address of its own.
      - 0.0.0.0:80:80
      - 0.0.0.0:443:443
      - 0.0.0.0:443:443/udp
    networks:
      default:
        ipv4_address: *proxy
    volumes:
      - certificates:/certificates
    restart: unless-stopped
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    cap_add:
      - NET_BIND_SERVICE
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

networks:
  default:
    ipam:
      config:
        - subnet: ${PHOTOPLAY_NETWORK:-172.30.87}.0/24
          ip_range: ${PHOTOPLAY_NETWORK:-172.30.87}.128/25  # so that no other container takes the proxy's address
          gateway: ${PHOTOPLAY_NETWORK:-172.30.87}.1

volumes:
  certificates:
