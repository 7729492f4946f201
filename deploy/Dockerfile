# One image for the hub and for runners. From the repository's root:
#   docker build -f deploy/Dockerfile -t crewdeck .
FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --silent --pack-destination /tmp
RUN npm install --global --prefix /opt/crewdeck /tmp/crewdeck-*.tgz @openai/codex \
  @temporalio/client@1 @temporalio/worker@1 @temporalio/workflow@1 @temporalio/activity@1 @temporalio/envconfig@1

FROM node:24-bookworm-slim
# Add what your projects' builds need. Runners run the agents' commands, and the hub runs verify.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git procps ripgrep socat tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/crewdeck /opt/crewdeck
ENV PATH=/opt/crewdeck/bin:$PATH
USER node
WORKDIR /home/node
# Agents' commands leave orphans, which Node would not reap.
ENTRYPOINT ["tini", "--", "crewdeck"]
