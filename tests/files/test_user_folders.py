"""The settings and the cache are where the manual says, on each platform."""

import os
import sys
from pathlib import PureWindowsPath

import platformdirs
import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from obligato.core.user_folders import cache_file, settings_file
from obligato.llm.settings import stored_settings


def pretend(monkeypatch, platform, folders, **environment):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(platformdirs, "PlatformDirs", folders)
    monkeypatch.setattr(os, "environ", environment)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX paths")
@pytest.mark.parametrize(("platform", "folders"), [("linux", Unix), ("darwin", MacOS)])
@pytest.mark.parametrize("variable", ["{home}/named", "relative", ""])
def test_linux_and_macos_follow_the_xdg_convention(monkeypatch, tmp_path, platform, folders, variable):
    named = variable.format(home=tmp_path)
    pretend(monkeypatch, platform, folders, HOME=str(tmp_path), XDG_CONFIG_HOME=named, XDG_CACHE_HOME=named)
    settings, cache = ("named", "named") if os.path.isabs(named) else (".config", ".cache")
    (tmp_path / settings / "obligato").mkdir(parents=True)
    (tmp_path / settings / "obligato/settings.toml").write_text('[llm]\nmodel = "mine"\n')
    assert stored_settings().model == "mine"
    assert cache_file("results") == str(tmp_path / cache / "obligato/results")


def test_windows_has_the_settings_under_appdata(monkeypatch):
    pretend(monkeypatch, "win32", Windows, APPDATA=r"D:\Portable\Roaming")
    assert PureWindowsPath(settings_file("a.toml")) == PureWindowsPath(r"D:\Portable\Roaming\obligato\a.toml")
