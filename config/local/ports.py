"""The web server's port."""

import argparse
import errno
import socket

from config.errors import SetupError

LOOPBACK = "127.0.0.1"


def port_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port: give a number from 1 to 65535")
    return int(text)


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(f"Port {port} is already in use. Free it, or choose another with --port.") from error
        raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
