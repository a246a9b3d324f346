"""Start Chromium and Firefox as they are installed, with no way to reach another host."""

import shutil

from needs import need

BROWSERS = ("chromium", "firefox")

# Playwright already turns off updates, telemetry and the other background requests of both.
_CHROMIUM_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # localhost needs no look-up
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    # A process for each site, and spare ones, take longer to start than a test takes to run.
    "fission.webContentIsolationStrategy": 0,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
}


def launch(playwright, name):
    if name == "chromium":
        path = shutil.which("chromium")
        need(path, "needs Chromium")
        return playwright.chromium.launch(executable_path=path, args=_CHROMIUM_ARGUMENTS)
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    need(path, "needs Firefox")
    # This channel speaks WebDriver BiDi, and so needs no patched build.
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=_FIREFOX_PREFERENCES
    )
