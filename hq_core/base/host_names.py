"""How a host is written down."""


def label(host: str, port: int | None) -> str:
    """A host as it is recorded, and as an owner would name it."""
    name = f"[{host}]" if ":" in host else host
    return name if port in (None, 80, 443) else f"{name}:{port}"
