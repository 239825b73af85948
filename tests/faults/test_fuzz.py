"""No request gets a 500. Set READGAUGE_TEST_FUZZ=20 for a run twenty times as long."""

import re
from random import Random
from urllib.parse import quote

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from tests.faults.newsrooms import THOROUGHNESS, newsroom, routes_of

AWKWARD = [
    *(quote(text) for text in ("\0", "a\0b", " ", "'\"\\%_{}<", "x" * 5000, "²", "http://[")),
    *("%ED%A0%80", "%FF", "-1", "0", "2147483648", "9" * 30, "9" * 5000, "nan", "inf", "1e400"),
    *("0001-01-01", "9999-12-31", "0001-01-01T00:00:00%2B14:00", "9999-12-31T23:59:59-12:00"),
]


@pytest.fixture
def room(api, database):
    return newsroom(api, "news", "budget")


def assert_no_failures(failures):
    assert not failures, "\n".join(sorted(failures.values()))


def test_requests_made_from_the_openapi_description(api, room):
    credential = {"Authorization": room.by_token().headers["Authorization"]}
    schema = schemathesis.openapi.from_asgi("/openapi.json", api, headers=credential)
    operations = [result.ok() for result in schema.get_all_operations()]
    failures = {}
    # Those that only read come first, while there is most to read.
    for operation in sorted(operations, key=lambda operation: operation.method != "get"):
        if operation.path == "/collect":
            continue
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @settings(max_examples=3 * THOROUGHNESS, phases=[Phase.generate])
        @given(cases, st.integers(0, 3))
        def fuzz(case, die):
            # Or nearly all would end at a 403 or a 404.
            if die < 3 and isinstance(case.query, dict):
                case.query.pop("site", None)
            if die < 3 and "id" in (case.path_parameters or {}):
                case.path_parameters["id"] = room.article
            if die < 3 and "kind" in (case.path_parameters or {}):
                case.path_parameters["kind"] = "labels" if "import" in case.path else "patterns"
            case.call_and_validate(headers=credential, checks=[not_a_server_error], timeout=300)

        try:
            fuzz()
        except Exception as error:
            notes = getattr(error, "__notes__", "")
            failures[operation.label] = f"{operation.label}: {error!r:.300} {notes}"
    assert len(operations) > 70
    assert_no_failures(failures)


def test_awkward_values_in_the_parameters_of_routes_and_pages(api, room):
    client, described, urls = room.by_session(), api.openapi()["paths"], []
    for method, path in routes_of(api):
        if method != "GET":
            continue
        urls += [re.sub(r"\{\w+\}", value, path) for value in AWKWARD if "{" in path]
        url = re.sub(r"\{\w+\}", room.article, path)
        own = f"id={room.article}&" if path == "/ui/article" else ""
        if path in described:
            parameters = described[path]["get"].get("parameters", [])
            names = {each["name"] for each in parameters if each["in"] == "query"}
        else:
            page = client.get(f"{url}?{own}").text
            names = {"cursor", *re.findall(r'(?:name="|[?;])(\w+)["=]', page)}
        urls += [f"{url}?{own}{name}={value}" for name in sorted(names) for value in AWKWARD]

    failures = {}
    for url in Random(0).sample(urls, min(300 * THOROUGHNESS, len(urls))):
        try:
            assert client.get(url).status_code < 500
        except Exception as error:
            failures[repr(error)[:60], url.partition("?")[0]] = f"{url:.120}: {error!r:.200}"
    assert_no_failures(failures)
