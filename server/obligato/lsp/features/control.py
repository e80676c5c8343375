"""Runs the commands that start and stop verification."""

from pygls.lsp.server import LanguageServer

from obligato.lsp import commands
from obligato.lsp.documents import Documents
from obligato.lsp.positions import path_of


def register_control_commands(server: LanguageServer, documents: Documents) -> None:
    state = documents.state

    @server.command(commands.VERIFY)
    def verify(*uris: str) -> None:
        state.scheduler.results.forget_time_outs()
        if uris:
            documents.verify(map(path_of, uris))
        else:
            documents.verify_all()

    @server.command(commands.PAUSE)
    def pause() -> None:
        documents.pause()

    @server.command(commands.RESUME)
    def resume() -> None:
        documents.resume()

    @server.command(commands.STOP)
    def stop() -> None:
        documents.stop()

    @server.command(commands.RUN_WITHOUT_LIMIT)
    async def run_without_limit(uri: str, check_id: str) -> None:
        if view := await documents.view(uri):
            verification = view.verification
            for check in view.checks_with_id(check_id):
                if verification.can_run_unbounded(check):
                    state.unbounded_runs.start(view.source.path, verification.open_ended[check], verification.scheduler)
            documents.restart()
