from site_fixtures import runtime, site  # noqa: F401
