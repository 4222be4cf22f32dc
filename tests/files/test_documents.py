import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dashboard.model.errors import UserError
from dashboard.model.units import parse_time
from dashboard.sources.files import limits
from dashboard.sources.files.documents import too_deep
from dashboard.sources.files.saved import read_manifests
from tests.support.saved import CASES, Read, write

OBJECTS = CASES / "rank-sigkill/snapshot/objects.json"
ITEMS = json.loads(OBJECTS.read_text())["items"]
FORMS = {
    "yaml list": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": ITEMS}),
    "yaml documents": "# saved on Tuesday\n---\n" + yaml.safe_dump_all(ITEMS) + "---\n",
    "yaml with bare times": yaml.safe_dump_all(ITEMS).replace("'2026-12-25T08:41:01Z'", "2026-12-25T08:41:01Z"),
    "json array": json.dumps(ITEMS, indent=2),
    "json in a row": "".join(json.dumps(item, indent=4) + "\n" for item in ITEMS),
    "json with warnings": f"Warning: v1 Endpoints is deprecated: use slices\n{OBJECTS.read_text()}",
    "yaml with errors": yaml.safe_dump_all(ITEMS) + 'Error from server (Forbidden): nodes is forbidden: User "u"\n',
    "watch events": "".join(json.dumps({"type": "ADDED", "object": item}) + "\n" for item in ITEMS),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_objects(tmp_path, form):
    assert Read(write(tmp_path, {"any.log": FORMS[form]})).changes == Read(OBJECTS).changes


def test_items_of_the_api_servers_own_list_get_their_kind(tmp_path):
    pods = [{key: item[key] for key in ("metadata", "spec", "status")} for item in ITEMS if item["kind"] == "Pod"]
    read = Read(write(tmp_path, {"pods": {"kind": "PodList", "apiVersion": "v1", "items": pods}}))
    assert read.objects("Pod") == Read(OBJECTS).objects("Pod")


def test_one_malformed_object_spares_the_others(tmp_path):
    bad = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "odd"}, "count": "many"}
    read = Read(write(tmp_path, {"objects": [bad, 7, *ITEMS]}))
    assert read.changes == Read(OBJECTS).changes
    assert ["skipped Event odd" in warning for warning in read.warnings] == [True]


def test_a_terminating_pod_is_dated_by_the_request_and_not_by_its_deadline(tmp_path):
    pod = next(item for item in ITEMS if item["kind"] == "Pod")
    ending = {"deletionTimestamp": "2026-12-25T09:00:30Z", "deletionGracePeriodSeconds": 30}
    read = Read(write(tmp_path, {"pod": pod | {"metadata": pod["metadata"] | ending}}))
    assert (read.saved.now, read.saved.complete) == (parse_time("2026-12-25T09:00:00Z"), False)


HEAD = "apiVersion: v1\nkind: ConfigMap\n"
LAUGHS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
LADDER = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(150))
PAST_LIMITS = {
    "aliases": (HEAD + LAUGHS, "aliases"),
    "an alias of itself": (HEAD + "a: &a [*a]\n", "aliases"),
    "deep by aliases": (HEAD + LADDER, "nested deeper"),
    "deep yaml": (HEAD + "a: " + "[" * 100_000, "nested deeper"),
    "deep json": ('{"apiVersion": "v1", "a": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested deeper"),
    "only brackets": ("[" * 100_000, "nested deeper"),
    "a python tag": (HEAD + "a: !!python/name:os.getcwd\n", "not valid YAML"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_documents_past_a_limit_are_refused(tmp_path, name):
    text, message = PAST_LIMITS[name]
    with pytest.raises(UserError, match=message):
        Read(write(tmp_path, {"input": text}) / "input")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    write(tmp_path, {"input": HEAD + "a: " + "x" * limits.YAML_SIZE})
    with pytest.raises(UserError, match="larger than the limit of 32 MiB"):
        Read(tmp_path / "input")


def test_ordinary_anchors_are_read(tmp_path):
    write(tmp_path, {"a.yaml": HEAD + "base: &base {cpu: 1}\nuse:\n  <<: *base\n"})
    [(name, document)] = read_manifests([tmp_path])
    assert (name, document["use"]) == (str(tmp_path / "a.yaml"), {"cpu": 1})


@given(st.integers(limits.NESTING - 2, limits.NESTING + 2), st.text('[]{}"\\x', max_size=8))
def test_nesting_is_counted_exactly_whatever_strings_hold(depth, text):
    value = text
    for level in range(depth):
        value = {text: value} if level % 2 else [text, value]
    assert too_deep(json.dumps(value).encode()) == (depth > limits.NESTING)
