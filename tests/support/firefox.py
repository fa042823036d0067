"""Firefox on a virtual display, with a profile that asks nothing of the network."""

import contextlib
import json
import subprocess

from support.display import PATIENCE

SIZE = (600, 450)
_OFF = (
    "app.normandy.enabled",
    "app.update.auto",
    "browser.aboutwelcome.enabled",
    "browser.newtabpage.enabled",
    "browser.preonboarding.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.blockedURIs.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.shell.checkDefaultBrowser",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
)
_PREFERENCES = dict.fromkeys(_OFF, False) | {
    # So whatever service is not listed above finds no host, by itself or through a proxy.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "browser.region.network.url": "",
    "browser.startup.homepage_override.mstone": "ignore",
    "termsofuse.bypassNotification": True,
    # The display has only Mesa's software driver.
    "webgl.force-enabled": True,
}


@contextlib.contextmanager
def firefox_at(program, address, display, folder):
    """Shows an address with none of the browser's own bars."""
    (profile := folder / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--no-remote", "--profile", profile, "--kiosk", address]
    environment = display.environment | {"HOME": str(folder), "MOZ_CRASHREPORTER_DISABLE": "1"}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.terminate()
            process.wait(PATIENCE)
