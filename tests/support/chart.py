"""Renders the Helm chart with the real helm."""

import subprocess
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy" / "chart"


def helm(*arguments, values=None):
    command = ["helm", *arguments, str(CHART), "--values", "-"]
    return subprocess.run(command, input=yaml.safe_dump(values or {}), capture_output=True, text=True)


def rendered(values=None, release="rankwatch", namespace="rankwatch"):
    done = helm("template", release, "--namespace", namespace, values=values)
    assert done.returncode == 0, done.stderr
    return [document for document in yaml.safe_load_all(done.stdout) if document]


def only(objects, kind):
    [found] = [item for item in objects if item["kind"] == kind]
    return found
