from tests.languages.eventb.rodin.projects import Pair
from tests.languages.eventb.rodin.test_imported import FILES
from tests.lsp.editor import Buffer, initialise


async def test_a_proof_from_rodin_is_shown_as_imported_and_not_as_proved_until_its_sequent_changes(client, tmp_path):
    path = Pair(tmp_path, FILES).text / "cubes.eventb"
    await initialise(client, timeout=0.5)
    buffer = Buffer(client, path.as_uri(), path.read_text("utf-8"))
    (check,) = (status := await buffer.status()).checks
    assert (check.standing, check.mark, status.subjects[-1].sign) == ("imported", "unknown", "?")
    buffer.replace("a ≤ b", "b ≤ a")
    assert [check.standing for check in (await buffer.status()).checks] == ["unknown"]
