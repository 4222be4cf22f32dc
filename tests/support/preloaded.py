"""What the process that commands are forked from does once, so that they need not."""

import importlib

from dashboard.cli.main import COMMANDS
from dashboard.diagnosis.tracker import Tracker
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.web.render import environment

for module in ("app", "sources.files.replay", *(f"cli.commands.{command}" for command in COMMANDS)):
    importlib.import_module(f"dashboard.{module}")
for template in environment.list_templates():
    environment.get_template(template)
Tracker(DiagnosisSettings())
