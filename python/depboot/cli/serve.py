from pathlib import Path
from typing import Unpack

import depboot
from depboot.cli.options import Common, command, start


@command
def serve(
    *models: Path, host: str = "127.0.0.1", port: int = 8001, **options: Unpack[Common]
) -> None:
    """Serve models to UDPipe's clients, and on a web page. Needs the extra serve.

    Args:
        models: Each is named by its file's stem. The first is the default.
        host: The address to listen on. Anyone who can reach it may use the server.
        port: 0 takes any that is free.
    """
    _, passed = start(options)
    depboot.serve(models, host=host, port=port, **passed)
