"""Put a fake's far end on the wire."""

import socket

from aiohttp import web


def free_port():
    """For a server that cannot choose its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def on_loopback(runner, **options):
    """Start an aiohttp runner on a free port, and return its address."""
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, **options).start()
    return f"http://127.0.0.1:{runner.addresses[0][1]}"
