"""The browser's driver. It runs inside a sandbox, on the Python that came with Playwright."""
