"""The parts of the report's page. Only this package needs Jinja2 and matplotlib."""
