"""Headless Chromium and Firefox, behind the few WebDriver commands that the report's tests need."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


@contextmanager
def chromium(_directory):
    options = webdriver.ChromeOptions()
    for argument in ["--headless", "--disable-gpu", *QUIET.split(), *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:

        def show(url, width, dark):
            size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
            driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
            driver.get(url)

        yield SimpleNamespace(
            show=show,
            run=driver.execute_script,
            act=lambda source: driver.execute(Command.W3C_ACTIONS, {"actions": [source]}),
            errors=lambda: driver.get_log("browser"),
        )


class Marionette:
    """Firefox's own form of WebDriver, for Debian 12 has no geckodriver."""

    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=60).makefile("rwb")
        self.receive()

    def receive(self):
        return json.loads(self.stream.read(int(b"".join(iter(lambda: self.stream.read(1) or b":", b":")))))

    def __call__(self, command, **parameters):
        text = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(text), text))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")


@contextmanager
def firefox(directory):
    # Offline, it loads only files.
    settings = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
    (directory / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    command = [shutil.which("firefox-esr") or "firefox", "--headless", "--marionette", "--remote-allow-system-access"]
    process = subprocess.Popen([*command, "--profile", directory], env={**os.environ, "HOME": str(directory)})
    try:
        port = directory / "MarionetteActivePort"
        for _ in range(600):
            if process.poll() is not None or (port.exists() and port.read_text()):
                break
            time.sleep(0.1)
        send = Marionette(int(port.read_text()))
        send("WebDriver:NewSession")

        def run(script, *arguments):
            return send("WebDriver:ExecuteScript", script=script, args=arguments)

        def show(url, width, dark):
            send("Marionette:SetContext", value="chrome")
            run('Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", arguments[0])', 1 - dark)
            # A window cannot be as narrow as a phone, but the page within it can.
            run("gBrowser.selectedBrowser.style.width = arguments[0] + 'px'", width)
            send("Marionette:SetContext", value="content")
            send("WebDriver:Navigate", url=url)

        send("WebDriver:SetWindowRect", width=1300, height=900)
        yield SimpleNamespace(
            show=show, run=run, act=lambda source: send("WebDriver:PerformActions", actions=[source]), errors=list
        )
    finally:
        process.terminate()
        process.wait()
