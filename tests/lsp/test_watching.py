"""A verdict follows every file that it rests on, whatever that is called and wherever it is."""

import pytest
from lsprotocol import types

from tests.cli.running import put
from tests.lsp.editor import Buffer, eventually, initialise, tell_of

MODEL = """#include "{}";
var n = 0;
P = [n < LIMIT] up{{n++}} -> P [] rest -> P;
#define small n < 3;
#assert P |= [] small;
"""


async def opened(client, tmp_path, included):
    await initialise(client, folders=[tmp_path / "work"], watches=True)
    buffer = Buffer(client, (tmp_path / "work/m.csp").as_uri(), MODEL.format(included))
    assert (await buffer.status()).counts.proved == 1
    return buffer


async def is_watched(client, folder, name):
    async def probe():
        return {"baseUri": folder.as_uri(), "pattern": name} in client.watched

    return await eventually(probe)


async def test_an_included_file_of_any_name_is_watched(client, tmp_path):
    put(tmp_path, {"work/limit.inc": "#define LIMIT 2;"})
    await opened(client, tmp_path, "limit.inc")
    assert await is_watched(client, tmp_path / "work", "limit.inc")


async def test_a_linked_file_is_followed_under_its_real_name(client, tmp_path):
    put(tmp_path, {"common/limit.csp": "#define LIMIT 2;", "work/m.csp": ""})
    (tmp_path / "work/limit.csp").symlink_to(real := tmp_path / "common/limit.csp")
    buffer = await opened(client, tmp_path, "limit.csp")
    assert await is_watched(client, real.parent, "*.[cC][sS][pP]")
    real.write_text("#define LIMIT 5;")
    change = types.FileEvent(real.as_uri(), types.FileChangeType.Changed)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([change]))
    await buffer.status(wanted=lambda status: status.counts.failed)
    Buffer(client, real.as_uri(), "#define LIMIT 1;")
    await buffer.status(wanted=lambda status: status.counts.proved)


@pytest.mark.parametrize(
    ("included", "moved"), [("lib/size.csp", "lib/size.csp"), ("lib/deep/size.csp", "lib"), ("size.inc", "size.inc")]
)
async def test_a_file_that_goes_and_comes_back_is_found_again(client, tmp_path, included, moved):
    put(tmp_path, {f"work/{included}": "#define LIMIT 2;"})
    buffer = await opened(client, tmp_path, included)
    place, elsewhere = tmp_path / "work" / moved, tmp_path / "elsewhere"
    place.rename(elsewhere)
    tell_of(client, place)
    await buffer.status(wanted=lambda status: status.errors)
    elsewhere.rename(place)
    tell_of(client, place)
    await buffer.status(wanted=lambda status: status.counts.proved and not status.errors)
