FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
# The pinned libraries first, so that a change to the code reuses their layer.
COPY requirements/base.txt requirements/
RUN python -m venv /opt/creneau && /opt/creneau/bin/pip install --no-deps --requirement requirements/base.txt
COPY . .
RUN /opt/creneau/bin/pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home --home-dir /var/lib/creneau creneau
COPY --from=build /opt/creneau /opt/creneau
ENV PATH=/opt/creneau/bin:$PATH CRENEAU_HOME=/var/lib/creneau PYTHONUNBUFFERED=1
USER 10001
WORKDIR /var/lib/creneau
# Containers that mount the same volume here share the sentence encoder: run one of them with the command `encoder`.
VOLUME /var/lib/creneau
EXPOSE 8000
ENTRYPOINT ["creneau"]
CMD ["web", "--host", "0.0.0.0"]
