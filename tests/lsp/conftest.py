import pytest_lsp

from tests.lsp.editor import config


@pytest_lsp.fixture(config=config())
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()
