from tests.git.conftest import shop

__all__ = ["shop"]
