"""Where a server listens, and whether it is public."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from kg_cache import TopicTrailError

LOOPBACK_HOSTS = ("127.0.0.1", "localhost")
MAX_DEFAULT_PROCESSES = 4
DEFAULT_PORTS = {"http": 80, "https": 443}
CAN_FORK = sys.platform != "win32"  # gunicorn needs fork()


@dataclass(frozen=True)
class NetworkConfig:
    host: str = LOOPBACK_HOSTS[0]
    port: int = 8050
    public_origin: str = ""  # as a browser writes it in the Origin header; empty for a local server
    process_count: int = 1

    @classmethod
    def from_options(cls, host: str, port: int, public_url: str | None, process_count: int | None = None) -> Self:
        """Validate the options of `serve`. A `process_count` of None selects the default."""
        if not public_url and host not in LOOPBACK_HOSTS:
            raise TopicTrailError(f"--host {host} serves other machines; give the URL that they use as --public-url")
        if public_url and CAN_FORK:
            default_count = min(os.cpu_count() or 1, MAX_DEFAULT_PROCESSES)
            return cls(host, port, _parse_origin(public_url), process_count or default_count)
        if process_count not in (None, 1):
            # On a local server, an uploaded graph would open in one of the processes only.
            remedy = "Windows runs one process" if public_url else "give --public-url too"
            raise TopicTrailError(f"--processes {process_count} is for a public server on Linux or macOS; {remedy}")
        return cls(host, port, _parse_origin(public_url) if public_url else "")

    @property
    def is_public(self) -> bool:
        return bool(self.public_origin)

    @property
    def trusted_hosts(self) -> list[str]:
        public_host = urlsplit(self.public_origin).hostname
        return [*LOOPBACK_HOSTS, public_host] if public_host else list(LOOPBACK_HOSTS)


def _parse_origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and not parts.path.strip("/") and parts.scheme in DEFAULT_PORTS:
            port_suffix = "" if parts.port in (None, DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{parts.hostname.encode('idna').decode()}{port_suffix}"
    raise TopicTrailError(f"--public-url must look like https://study.example.org, with no path, not {url!r}")
