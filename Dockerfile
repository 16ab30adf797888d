# The CLI and the workbench. Their servers listen on loopback alone, so share the host's network:
#   docker build -t arcloom .
#   docker run --rm -it --network host --user "$(id -u)" -v "$PWD":/work arcloom play
#   docker run --rm -it --network host --user "$(id -u)" -v "$PWD":/work arcloom ui --no-browser
ARG BASE=python:3.12-slim
FROM $BASE
COPY . /opt/arcloom
RUN python -m pip install --no-cache-dir "/opt/arcloom[anthropic,google]"
# Runs, `.env`, games and, in a clone or a project, your five folders are read from this mount.
WORKDIR /work
ENTRYPOINT ["python", "-P", "-m", "arcloom"]
CMD ["--help"]
