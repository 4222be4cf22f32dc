ARG BASE=python:3.11-slim

FROM ${BASE} AS build
COPY . /src
RUN python -m venv --without-pip /opt/rankwatch \
    && pip --python /opt/rankwatch/bin/python install --no-cache-dir "/src[postgres]"

FROM ${BASE}
COPY --from=build /opt/rankwatch /opt/rankwatch
# The group may write too, for a container that runs as the owner of a mounted kubeconfig.
RUN install -d -o 65532 -g 65532 -m 0770 /data
# rankwatch writes only to /data and /tmp, so the root file system can be read-only.
ENV PATH=/opt/rankwatch/bin:$PATH \
    HOME=/tmp \
    XDG_DATA_HOME=/data \
    PYTHONUNBUFFERED=1
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["rankwatch"]
CMD ["--help"]
