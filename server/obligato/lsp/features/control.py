"""The commands that start and stop verification."""

from pygls.lsp.server import LanguageServer

from obligato.lsp.documents import Documents
from obligato.lsp.positions import path_of
from obligato.lsp.settings import ON_SAVE, ON_TYPE
from obligato.lsp.views import RUN_WITHOUT_LIMIT

VERIFY, PAUSE, RESUME, STOP = "obligato.verify", "obligato.pause", "obligato.resume", "obligato.stop"


def offer_control(server: LanguageServer, documents: Documents) -> None:
    @server.command(VERIFY)
    def verify(*uris: str) -> None:
        documents.workers.results.forget_time_outs()
        paths = list(map(path_of, uris)) or documents.open
        documents.renew([documents.open[path] for path in paths if path in documents.open], True)

    @server.command(PAUSE)
    def pause() -> None:
        documents.is_paused = True
        documents.halt()

    @server.command(RESUME)
    def resume() -> None:
        documents.is_paused = False
        documents.renew(documents.open.values(), documents.is_due(ON_TYPE, ON_SAVE))

    @server.command(STOP)
    def stop() -> None:
        documents.halt()

    @server.command(RUN_WITHOUT_LIMIT)
    async def run_without_limit(uri: str, check_id: str) -> None:
        if view := await documents.view(uri):
            verification = view.verification
            for check in filter(verification.may_run_on, view.with_id(check_id)):
                documents.unlimited.start(view.source.path, verification.open_ended[check], verification.workers)
            documents.restart()
