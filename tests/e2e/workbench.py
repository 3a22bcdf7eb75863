"""A real VS Code (code-server) with the built extension, and a user's hands and eyes on it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect, sync_playwright

from tests.shared import ROOT

VSIX = ROOT / "vscode-client" / "clarifystl.vsix"
IN_VS_CODE = [
    pytest.mark.slow,
    pytest.mark.skipif(not VSIX.exists(), reason="run `npm run package` in vscode-client"),
    pytest.mark.skipif(not shutil.which("code-server"), reason="code-server is not on PATH"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH"),
]
PATIENCE = 90  # seconds; waits end with their condition, so only a failure takes this long
_RETRY_MS = 8000
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": False,  # or there would be no commands for MCP servers
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "remote.autoForwardPorts": False,
    "window.autoDetectColorScheme": True,
    "workbench.editor.useModal": "off",
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}


def _environment(home, code_server):
    """A user with Python, and no clarifystl."""
    (home / "bin").mkdir()
    (home / "bin" / "python3").symlink_to(Path(sys.executable).resolve())
    others = [p for p in os.get_exec_path() if not shutil.which("clarifystl", path=p)]
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith(("CLARIFYSTL_", "VSCODE_"))
    }
    return inherited | {
        # code-server needs the Node.js that is installed beside it.
        "PATH": os.pathsep.join([str(home / "bin"), str(code_server.parent), *others]),
        "VSCODE_CLI": "1",  # or the login shell's PATH would take the place of this one
        "EXTENSIONS_GALLERY": "{}",
        "XDG_DATA_HOME": str(home / "data"),
        "CLARIFYSTL_CACHE_DIR": str(home / "cache"),
        "CLARIFYSTL_ENGINE": "builtin",  # whatever the engines.toml of this user says
    }


def _toy_model(home):
    """An extension that provides a language model, as a .vsix."""
    with zipfile.ZipFile(home / "toy-model.vsix", "w") as archive:
        for file in Path(__file__).with_name("toy_model").iterdir():
            archive.write(file, f"extension/{file.name}")
    return archive.filename


@contextmanager
def _serving(home):
    code_server = Path(shutil.which("code-server")).resolve()
    environment = _environment(home, code_server)
    command = [code_server, "--config", home / "config.yaml", "--user-data-dir", home / "user"]
    command += ["--extensions-dir", home / "extensions", "--disable-telemetry"]
    command += ["--disable-update-check"]
    installs = ["--install-extension", VSIX, "--install-extension", _toy_model(home)]
    subprocess.run([*command, *installs], env=environment, check=True)
    (home / "user" / "User").mkdir(exist_ok=True)
    (home / "user" / "User" / "settings.json").write_text(json.dumps(_SETTINGS))
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
    log = home / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (address := re.search(r"listening on (http://127\S+)", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def open_workbench(home, folder):
    with _serving(home) as address, sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=_CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1440, "height": 720}, color_scheme="dark")
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.goto(f"{address}?folder={folder}")
        yield Workbench(page, home, folder)
        browser.close()


class Workbench:
    def __init__(self, page, home, folder):
        self.page, self.home, self.folder = page, home, folder
        self.storage = home / "user" / "User" / "globalStorage" / "clarifystl.clarifystl"
        self.press = page.keyboard.press
        self.quick = page.locator(".quick-input-widget")
        self.title = self.quick.locator(".quick-input-title")
        self.message = self.quick.locator(".quick-input-message")
        self.box = self.quick.locator(".quick-input-box input")
        self.editor = page.locator(".editor-group-container .editor-instance .monaco-editor").first
        self.hover = page.locator(".monaco-editor .monaco-hover:visible")
        self.counts = page.locator('[id="clarifystl.clarifystl.counts"]')
        self.engine = page.locator('[id="clarifystl.clarifystl.engine"]')
        self.toasts = page.locator(".notifications-toasts .notification-list-item")
        self.panel = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def until(self, read, expected=True):
        deadline = time.monotonic() + PATIENCE
        while (found := read()) != expected and time.monotonic() < deadline:
            self.page.wait_for_timeout(50)
        assert found == expected, f"expected {expected!r}, found {found!r}"

    def holds(self, path, expected):
        """Waits for the document to be this text, but for its formulas' fingerprints."""
        unsaved = self.page.locator(".tab.dirty")

        def saved_text():
            if unsaved.count():
                self.press("Control+s")
                return None
            return re.sub(r" \[#[0-9a-f.]+\]", "", path.read_text("utf-8"))

        self.until(saved_text, expected)

    def log(self):
        return "".join(
            path.read_text("utf-8") for path in self.home.rglob("logs/**/ClarifySTL.log")
        )

    def row(self, text):
        return self.quick.locator(".monaco-list-row", has_text=text).first

    def _quick_open(self, typed, row):
        """An editor that is still opening takes the focus, which closes the list."""

        def clicked():
            with suppress(AssertionError, PlaywrightError):
                self.press("F1")
                expect(self.box).to_have_value(re.compile("^>"), timeout=_RETRY_MS)
                self.box.fill(typed, timeout=_RETRY_MS)
                row.click(timeout=_RETRY_MS)
                return True
            return False

        self.until(clicked)

    def command(self, title, *, exact=True):
        row = self.quick.locator(".label-name").get_by_text(title, exact=exact).first
        self._quick_open(f">{title}", row)

    def open(self, name):
        path = self.folder / name
        self._quick_open(str(path), self.row(path.name))
        self.shows(path)
        return path

    def shows(self, path):
        expect(self.page.locator(f'.monaco-editor.focused[data-uri$="{path}"]')).to_be_visible()

    def go_to(self, path, words):
        before = path.read_text("utf-8").partition(words)[0].split("\n")
        line, column = len(before), len(before[-1]) + 2
        self._quick_open(f":{line}:{column}", self.row(f"line {line}"))
        position = self.page.locator('[id="status.editor.selection"]')
        expect(position).to_contain_text(f"Ln {line}, Col {column}")

    def light_bulb(self, title):
        action = self.page.locator(".action-widget .monaco-list-row", has_text=title).first
        focused = action.and_(self.page.locator(".focused"))

        def chosen():
            # New diagnostics close the menu, and they may come at any time.
            if not self.page.locator(".action-widget").first.is_visible():
                self.press("Control+.")
                with suppress(AssertionError):
                    expect(action).to_be_visible(timeout=_RETRY_MS)
            elif not focused.is_visible():
                self.press("ArrowDown")
            return focused.is_visible()

        self.until(chosen)
        self.press("Enter")

    def widen_editor(self):
        """Drags the border beside the panel, so that the example's lines are not wrapped."""
        box, mouse = self.editor.bounding_box(), self.page.mouse
        mouse.move(box["x"] + box["width"], 400)
        mouse.down()
        mouse.move(960, 400, steps=2)
        mouse.up()
        mouse.move(0, 0)

    def button(self, label):
        self.quick.locator(f'.action-label[aria-label^="{label}"]').click()

    def lens(self, text):
        return self.editor.locator(".codelens-decoration a", has_text=text).filter(visible=True)

    def set_setting(self, name, value):
        """In the Settings editor, on the tab of the machine that the extension runs on."""
        self.command("Preferences: Open Remote Settings (", exact=False)
        search = self.page.locator(".settings-header .search-container")
        search.click()
        self.press("Control+a")
        self.page.keyboard.insert_text(f"@id:{name}")
        field = self.page.locator(f'.setting-item-contents[data-key="{name}"] input')
        field.fill(str(value))
        file = self.home / "user" / "Machine" / "settings.json"
        self.until(lambda: file.exists() and (name in file.read_text()) == bool(value))
        self.command("View: Close Editor")

    def screenshot(self, name):
        """In both themes, if SCREENSHOTS names a folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            for scheme, theme in (("light", "vs"), ("dark", "vs-dark")):
                self.page.emulate_media(color_scheme=scheme)
                expect(self.page.locator(f".monaco-workbench.{theme}")).to_be_attached()
                self.page.wait_for_timeout(1500)  # nothing tells when all is repainted
                self.page.screenshot(path=Path(folder, f"{name}-{scheme}.png"))
