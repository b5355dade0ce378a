"""The HTTP API. A route checks what was asked, and hands it on."""
